"""Choosing a round of questions, so that people read few passages and settle much in each."""

from collections.abc import Iterable
from math import inf

from ..data.confidence import UNSURE_BELOW
from ..data.fields import Mention
from ..data.records import Topic
from .gain import Doubt, doubts_of

# Opening a passage costs as much as one answer for every so many of its words.
_WORDS_PER_ANSWER = 100


def choose_questions(
    results: Iterable[Topic], *, labels: int | None = None, below: float = UNSURE_BELOW
) -> dict[str, list[Mention]]:
    """By topic id, the mentions to ask one more person about. The most rewarding topic is first.

    Only decisions with a confidence under `below` are asked about, and at most `labels` in all.
    """
    doubts, reading = {}, {}
    for result in results:
        if own := [doubt for doubt in doubts_of(result) if doubt.confidence < below]:
            doubts[result.id] = sorted(own, key=lambda doubt: (-doubt.gain, doubt.mention))
            reading[result.id] = len(result.tokens) / _WORDS_PER_ANSWER
    ranked = sorted(
        (-rate, name, place)
        for name, own in doubts.items()
        for place, rate in enumerate(_rates(own, reading[name]))
    )
    chosen: dict[str, list[Mention]] = {}
    for _, name, place in ranked[: None if labels is None else max(labels, 0)]:
        chosen.setdefault(name, []).append(doubts[name][place].mention)
    return {name: sorted(mentions) for name, mentions in chosen.items()}


def _rates(doubts: list[Doubt], reading: float) -> list[float]:
    """Each question's gain for its cost, given that the better ones are asked.

    A passage's best questions pay for its reading together, so they share one rate: the highest
    that any number of them reach. The others cost one answer each.
    """
    total, best = 0.0, -inf
    for count, doubt in enumerate(doubts, 1):
        total += doubt.gain
        best = max(best, total / (count + reading))
    return [min(doubt.gain, best) for doubt in doubts]
