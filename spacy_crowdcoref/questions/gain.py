"""What one more answer on a mention is expected to gain."""

from collections import Counter
from math import log
from typing import NamedTuple

from ..data.confidence import alternatives_of
from ..data.fields import DO, Mention
from ..data.records import Link, Topic
from ..data.views import clusters_of

# B-cubed loses the harmonic mean of two chains' sizes when they are wrongly joined or cut, MUC one
# link, and CEAF at most one entity. So the mean of the three grows slowly with that size.
_STAKE_PER_LOG_SIZE = 0.5
# People miss far more links than they invent. So one more answer often supplies a missing link,
# and seldom overturns one. Chosen in the replay of ezCoref, where 2 to 4 do about equally well.
_WORTH_IF_UNLINKED = 3


class Doubt(NamedTuple):
    mention: Mention
    confidence: float
    # The chance that the decision is wrong, times what an answer can then be expected to mend.
    gain: float


def doubts_of(result: Topic) -> list[Doubt]:
    """A doubt for each decision that is not certain."""
    chains = _Chains(result)
    return [
        Doubt(link.mention, link.confidence, _gain(link, link.confidence, chains))
        for link in result.links or ()
        if link.confidence is not None and link.confidence < 1
    ]


def _gain(link: Link, confidence: float, chains: "_Chains") -> float:
    return (1 - confidence) * chains.stake(link) * (1 if link.antecedents else _WORTH_IF_UNLINKED)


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
        return 1 + _STAKE_PER_LOG_SIZE * log(2 * moved * other / (moved + other))
