"""What one more answer on a mention is expected to gain."""

from collections import Counter
from math import log
from typing import NamedTuple

from ..data.confidence import alternatives_of
from ..data.fields import DO, Mention
from ..data.records import Link, Topic
from ..data.views import clusters_of


class Doubt(NamedTuple):
    mention: Mention
    confidence: float
    # The chance that the decision is wrong, times what the error would cost.
    gain: float


def doubts_of(result: Topic) -> list[Doubt]:
    """A doubt for each decision that is not certain."""
    chains = _Chains(result)
    return [
        Doubt(link.mention, link.confidence, (1 - link.confidence) * chains.stake(link))
        for link in result.links or ()
        if link.confidence is not None and link.confidence < 1
    ]


class _Chains:
    def __init__(self, result: Topic) -> None:
        self._size = {span: len(chain) for chain in clusters_of(result) for span in chain}
        # A mention takes along those that were linked to it, directly or through others.
        self._followers: Counter[Mention] = Counter()
        for link in sorted(result.links or (), key=lambda link: link.mention, reverse=True):
            if link.label == DO and len(link.antecedents) == 1:
                self._followers[link.antecedents[0]] += 1 + self._followers[link.mention]

    def stake(self, link: Link) -> float:
        """1 for an error on two lone mentions, and more where chains would be joined or cut."""
        moved = 1 + self._followers[link.mention]
        left = self._size.get(link.mention, moved) - moved
        rivals = [a.antecedents[0] for a in alternatives_of(link) if len(a.antecedents) == 1]
        joined = self._size.get(rivals[0], 1) if rivals else 1
        other = max(left, joined, 1)
        # B-cubed loses the harmonic mean of the two parts' sizes, MUC one link, and CEAF at most
        # one entity, so their mean grows slowly with that size.
        return 1 + STAKE * log(2 * moved * other / (moved + other))


STAKE = 0.5
