"""Quality against labels a mention, as a picture that needs no script and no other file."""

from collections.abc import Mapping, Sequence
from math import ceil, floor
from typing import Any

from jinja2 import Environment, PackageLoader

Row = Mapping[str, Any]

_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 620, 24, 320
# Each line has a colour and a dash pattern of its own, for those who cannot tell colours apart.
_LINES = (
    ("Whole passes", False, False, "#555555", ""),
    ("Questions", False, True, "#b35c00", "2 4"),
    ("Whole passes with the resolver", True, False, "#0b62b0", "9 4"),
    ("Questions with the resolver", True, True, "#b0186b", "4 3"),
)


def curve_svg(strategies: Sequence[Row], *, measure: str) -> str:
    """`strategies` are those of `plan`."""
    scores: list[float] = [100 * row["score"] for row in strategies]
    step = max(ceil((max(scores) - min(scores)) / 6), 1)
    lowest, highest = step * floor(min(scores) / step), step * (floor(max(scores) / step) + 1)
    most: int = max(ceil(max(row["labels_per_mention"] for row in strategies) - 0.05), 1)

    def x(labels: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * labels / most, 1)

    def y(score: float) -> float:
        share: float = (score - lowest) / (highest - lowest)
        return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

    lines = [
        {
            "name": name,
            "colour": colour,
            "dashes": dashes,
            "points": [(x(r["labels_per_mention"]), y(100 * r["score"]), r) for r in rows],
        }
        for name, resolver, questions, colour, dashes in _LINES
        if (rows := _line(strategies, resolver=resolver, questions=questions))
    ]
    template = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return template.get_template("curve.svg").render(
        lines=lines,
        measure=measure,
        x_ticks=[(x(labels), labels) for labels in range(most + 1)],
        y_ticks=[(y(score), score) for score in range(lowest, highest + 1, step)],
        left=_LEFT,
        right=_RIGHT,
        bottom=_BOTTOM,
    )


def _line(strategies: Sequence[Row], *, resolver: bool, questions: bool) -> list[Row]:
    """A line of questions starts at the whole passes that they follow."""
    own = [row for row in strategies if row["resolver"] == resolver]
    if questions:
        asking = {row["people"] for row in own if row["questions"]}
        rows = [row for row in own if row["people"] in asking]
    else:
        rows = [row for row in own if not row["questions"]]
    return sorted(rows, key=lambda row: row["labels_per_mention"])
