"""CoNLL F1 between each two annotators, on the mentions that both judged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from math import comb, isqrt
from random import Random

import numpy as np

from ...data.fields import DO, Cluster, Mention
from ...data.views import links_to_clusters
from ...runtime.progress import track
from ..corpus import SINGLETONS
from ..metrics import Counts, bcub, ceafe, muc, overlap
from .codings import Coding, cut

# Pairs grow with the square of a topic's annotators, so beyond this much work they are sampled.
# Work is counted in mentions compared. Five annotators on a million labels need half of it.
_MOST_WORK = 10_000_000
_WORK_PER_PAIR = 50
_METRICS = (muc, bcub, ceafe)


class PairScores:
    """Each pair's counts, summed over their topics as the scorer sums a corpus."""

    def __init__(self, topics: Sequence[Sequence[Coding]]) -> None:
        shape = (len(SINGLETONS), len(_METRICS), 4)
        totals: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(shape))
        share, random = _MOST_WORK / max(sum(map(_work, topics)), 1), Random(0)
        self.is_sampled = any(_quota(c, share) < comb(len(c), 2) for c in topics)
        for codings in track(topics, "Comparing annotators", "topics"):
            for one, other in _pairs(codings, _quota(codings, share), random):
                if not one.judged.isdisjoint(other.judged):
                    names = one.annotation.annotator, other.annotation.annotator
                    totals[names] += _counts(*comparable(one, other))
        self.pairs = sorted(totals)
        counts = np.array([totals[pair] for pair in self.pairs]).reshape(-1, *shape)
        recalled, key, correct, response = np.moveaxis(counts, -1, 0)
        # Both are (pairs, singletons, metrics).
        self._f1 = _ratio(2 * recalled * correct, recalled * response + correct * key)
        self._weight = key + response

    def conll(self, singletons: str, rows: Sequence[int] | slice = slice(None)) -> float | None:
        """Each metric's mean over pairs, weighted by the links, mentions or entities compared.

        So two annotators who share one mention, and no link, do not pull the mean towards 0.
        """
        setting = SINGLETONS.index(singletons)
        f1, weight = self._f1[rows, setting], self._weight[rows, setting]
        if not weight.any():
            return None
        return float(_ratio((f1 * weight).sum(axis=0), weight.sum(axis=0)).mean())

    def by_annotator(self, singletons: str) -> dict[str, float | None]:
        rows = defaultdict(list)
        for row, pair in enumerate(self.pairs):
            for name in pair:
                rows[name].append(row)
        return {name: self.conll(singletons, own) for name, own in rows.items()}


def _work(codings: Sequence[Coding]) -> float:
    return (len(codings) - 1) / 2 * sum(len(c.judged) + _WORK_PER_PAIR for c in codings)


def _quota(codings: Sequence[Coding], share: float) -> int:
    return max(round(share * comb(len(codings), 2)), len(codings))


def _pairs(codings: Sequence[Coding], most: int, random: Random) -> Iterator[tuple[Coding, Coding]]:
    ranks: Sequence[int] = range(comb(len(codings), 2))
    for rank in random.sample(ranks, most) if most < len(ranks) else ranks:
        later = (1 + isqrt(1 + 8 * rank)) // 2
        yield codings[rank - comb(later, 2)], codings[later]


def comparable(one: Coding, other: Coding) -> tuple[Sequence[Cluster], Sequence[Cluster]]:
    """The chains that follow from each one's answers to the mentions that both judged."""
    shared = one.judged & other.judged
    antecedents = {
        link.antecedents[0]
        for coding in (one, other)
        if coding.annotation.clusters is None
        for link in coding.annotation.links or ()
        if link.label == DO and len(link.antecedents) == 1 and link.mention in shared
    } - shared
    return _narrowed(one, shared, antecedents), _narrowed(other, shared, antecedents)


def _narrowed(coding: Coding, shared: Set[Mention], antecedents: Set[Mention]) -> Sequence[Cluster]:
    """Both sides get the `antecedents` that either named, alone if this side did not link them."""
    if len(shared) == len(coding.judged) and not antecedents:
        return coding.chains
    if coding.annotation.clusters is None:
        links = [link for link in coding.annotation.links or () if link.mention in shared]
        chains = cut(links_to_clusters(links), coding.cuts)
    else:
        kept = [tuple(m for m in c if m in shared or m in antecedents) for c in coding.chains]
        chains = list(filter(None, kept))
    return [*chains, *((mention,) for mention in sorted(set(antecedents).difference(*chains)))]


def _counts(key: Sequence[Cluster], response: Sequence[Cluster]) -> list[list[Counts]]:
    """Not the scorer's `count`, whose other metrics would take as long again."""
    linked = ([chain for chain in side if len(chain) > 1] for side in (key, response))
    tables = {"keep": overlap(key, response), "drop": overlap(*linked)}
    return [[metric(tables[setting]) for metric in _METRICS] for setting in SINGLETONS]


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.asarray(numerator / np.where(denominator > 0, denominator, 1))
