"""Counts for each two annotators on each topic, which add up for any part of a corpus."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from math import comb, isqrt
from random import Random

import numpy as np
from numpy.typing import ArrayLike

from ...runtime.progress import track
from .codings import Coding

# Pairs grow with the square of a topic's annotators, so beyond this much work they are sampled.
# Work is counted in mentions compared. Five annotators on a million labels need half of it.
_MOST_WORK = 10_000_000
_WORK_PER_PAIR = 50

# Two annotators, in the order of their names.
Pair = tuple[str, str]
Compare = Callable[[Coding, Coding], ArrayLike]


class PairCounts:
    """`comparer` is given a topic's codings, and returns what counts for two of them."""

    def __init__(
        self, topics: Sequence[Sequence[Coding]], comparer: Callable[[Sequence[Coding]], Compare]
    ) -> None:
        share, random = _MOST_WORK / max(sum(map(_work, topics)), 1), Random(0)
        self.is_sampled = any(_quota(c, share) < comb(len(c), 2) for c in topics)
        self._topics: list[dict[Pair, np.ndarray]] = []
        for codings in track(topics, "Comparing annotators", "topics"):
            compare = comparer(codings)
            self._topics.append(
                {
                    (one.annotator, other.annotator): np.asarray(compare(one, other), dtype=float)
                    for one, other in _pairs(codings, _quota(codings, share), random)
                    if not one.judged.isdisjoint(other.judged)
                }
            )

    def totals(self, topics: Collection[int] | None = None) -> dict[Pair, np.ndarray]:
        """Each pair's counts, summed over the topics at these positions, or over all."""
        parts: dict[Pair, list[np.ndarray]] = defaultdict(list)
        for position in range(len(self._topics)) if topics is None else sorted(topics):
            for pair, counts in self._topics[position].items():
                parts[pair].append(counts)
        return {pair: sum(parts[pair][1:], parts[pair][0]) for pair in sorted(parts)}


def _work(codings: Sequence[Coding]) -> float:
    return (len(codings) - 1) / 2 * sum(len(c.judged) + _WORK_PER_PAIR for c in codings)


def _quota(codings: Sequence[Coding], share: float) -> int:
    return max(round(share * comb(len(codings), 2)), len(codings))


def _pairs(codings: Sequence[Coding], most: int, random: Random) -> Iterator[tuple[Coding, Coding]]:
    ranks: Sequence[int] = range(comb(len(codings), 2))
    for rank in random.sample(ranks, most) if most < len(ranks) else ranks:
        later = (1 + isqrt(1 + 8 * rank)) // 2
        yield codings[rank - comb(later, 2)], codings[later]
