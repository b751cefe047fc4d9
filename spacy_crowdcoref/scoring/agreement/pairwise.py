"""CoNLL F1 between two annotators, on the mentions that both judged."""

from collections.abc import Iterable, Sequence, Set

import numpy as np

from ...data.fields import DO, Cluster, Mention
from ...data.views import links_to_clusters
from ..corpus import SINGLETONS
from ..metrics import Counts, bcub, ceafe, muc, overlap
from .codings import Coding, cut

_METRICS = (muc, bcub, ceafe)


def chain_counts(one: Coding, other: Coding) -> list[list[Counts]]:
    """Not the scorer's `count`, whose other metrics would take as long again."""
    sides = comparable(one, other)
    linked = ([chain for chain in side if len(chain) > 1] for side in sides)
    tables = {"keep": overlap(*sides), "drop": overlap(*linked)}
    return [[metric(tables[setting]) for metric in _METRICS] for setting in SINGLETONS]


def mean_conll(pairs: Iterable[np.ndarray], singletons: str) -> float | None:
    """Each metric's mean over pairs, weighted by the links, mentions or entities compared.

    So two annotators who share one mention, and no link, do not pull the mean towards 0.
    """
    counts = np.array([pair[SINGLETONS.index(singletons)] for pair in pairs])
    # Each is (pairs, metrics).
    recalled, key, correct, response = np.moveaxis(counts.reshape(-1, len(_METRICS), 4), -1, 0)
    f1, weight = _ratio(2 * recalled * correct, recalled * response + correct * key), key + response
    if not weight.any():
        return None
    return float(_ratio((f1 * weight).sum(axis=0), weight.sum(axis=0)).mean())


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


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.asarray(numerator / np.where(denominator > 0, denominator, 1))
