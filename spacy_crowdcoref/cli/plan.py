"""`crowdcoref plan`."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import CrowdCorefError
from ..formats.common.files import check_writable, replacing, write_lines
from ..io.corpus import read
from .flags import AddCommand, add_json, add_resolver, read_inputs
from .reading import add_reading
from .tables import aligned

_COLUMNS = {"labels": "{:,}", "hours": "{:,.1f}", "cost": "{:,.2f}"}


def add_commands(command: AddCommand) -> None:
    parser = command(plan, "forecast quality and cost from a pilot")
    parser.add_argument("inputs", metavar="PILOT", nargs="+", type=Path, help="its crowd labels")
    add_reading(parser)
    parser.add_argument("--gold", metavar="FILE", type=Path, help="gold for the pilot's topics")
    parser.add_argument("--tasks", metavar="FILE", type=Path, help="what is to be annotated")
    parser.add_argument("--hourly-rate", metavar="AMOUNT", type=float, help="in any currency")
    parser.add_argument(
        "--seconds-per-label", metavar="N", type=float, help="default: the pilot's own pace"
    )
    add_resolver(parser)
    parser.add_argument("-o", "--output", metavar="FILE.svg", type=Path, help="draw the curve")
    add_json(parser)


def plan(arguments: Namespace) -> None:
    from ..planning import forecasts
    from ..planning.curve import curve_svg

    pilot, output = read_inputs(arguments), arguments.output
    gold, tasks = (path and read(path) for path in (arguments.gold, arguments.tasks))
    if output is not None:
        check_writable(output)
        if output.suffix.lower() != ".svg":
            raise CrowdCorefError(
                f"{output}: the curve is a picture; name a file that ends in .svg"
            )
    found = forecasts.plan(
        pilot,
        gold=gold,
        tasks=tasks,
        resolver=arguments.resolver,
        hourly_rate=arguments.hourly_rate,
        seconds_per_label=arguments.seconds_per_label,
    )
    print(json.dumps(found) if arguments.json else _table(found))
    if output is not None:
        measure = f"CoNLL F1 against {found['measured_against']}"
        with replacing(output) as draft:
            write_lines(draft, [curve_svg(found["strategies"], measure=measure)])
        print(f"Wrote the curve to {output}", file=sys.stderr)


def _table(found: Mapping[str, Any]) -> str:
    strategies = found["strategies"]
    costs = {name: form for name, form in _COLUMNS.items() if strategies[0].get(name) is not None}
    interval = f"{found['coverage']:.0%} interval"
    rows = [["", "Labels a mention", "CoNLL F1", interval, *map(str.capitalize, costs)]]
    for row in strategies:
        score, low, high = (f"{100 * row[name]:.1f}" for name in ("score", "low", "high"))
        figures = [form.format(row[name]) for name, form in costs.items()]
        rows.append(
            [row["name"], f"{row['labels_per_mention']:.2f}", score, f"{low} to {high}", *figures]
        )
    return "\n".join(
        [
            aligned(rows),
            "",
            f"Recommended: {found['recommended']}, the cheapest that comes close to the best.",
            f"Measured against {found['measured_against']} on {found['pilot']['scored_topics']} "
            "topics, with --mentions key --singletons drop.",
            *found["notes"],
        ]
    )
