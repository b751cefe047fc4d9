"""Agreement on each mention's decision, corrected for chance as in Scott's π and Fleiss's κ.

Measures that compare whole chains count one broken link again at every mention of its chain, and
so fall as chains grow. Here it counts once. docs/report.md has the definition.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...data.fields import DN, DO, LABELS, Cluster, Mention
from ...data.records import labelled
from .codings import Coding

# The counts of a pair. Those of the classes that the two gave follow.
MENTIONS, AGREED, _COINCIDENCE, _CLASSES = range(4)


class _Decision(NamedTuple):
    label: str
    antecedents: tuple[Mention, ...] = ()
    # The annotator's own chain, if the decision joins one.
    chain: Cluster = ()


_NEW = _Decision(DN)


class DecisionCounter:
    """Compares any two of one topic's codings, on the mentions that both labelled."""

    def __init__(self, codings: Sequence[Coding]) -> None:
        self._decisions = {coding.annotator: _decisions(coding) for coding in codings}
        self._entity, self._coincidence = _pooled_entities(self._decisions.values())

    def __call__(self, one: Coding, other: Coding) -> list[float]:
        first, second = self._decisions[one.annotator], self._decisions[other.annotator]
        shared = sorted(first.keys() & second.keys())
        first_common: dict[tuple[Mention, Mention], Mention] = {}

        def agree(mention: Mention, a: _Decision, b: _Decision) -> bool:
            if a.label != DO or b.label != DO:
                return a.label == b.label
            if a.antecedents == b.antecedents or self._entities(a) == self._entities(b):
                return True
            if not (a.chain and b.chain):
                return False
            if (chains := (a.chain[0], b.chain[0])) not in first_common:
                first_common[chains] = min(set(a.chain).intersection(b.chain))
            return first_common[chains] < mention

        classes = Counter(side[mention].label for side in (first, second) for mention in shared)
        return [
            len(shared),
            sum(agree(mention, first[mention], second[mention]) for mention in shared),
            sum(self._coincidence[mention] for mention in shared),
            *(classes[label] for label in LABELS),
        ]

    def _entities(self, decision: _Decision) -> set[Mention]:
        return {self._entity.get(span, span) for span in decision.antecedents}


def kappa(pairs: Iterable[np.ndarray]) -> float | None:
    """From some pairs' counts. None if nothing was compared, or chance explains it all."""
    counts = sum(pairs, np.zeros(_CLASSES + len(LABELS)))
    if not counts[MENTIONS]:
        return None
    chance = (counts[_CLASSES:] / (2 * counts[MENTIONS])) ** 2
    chance[LABELS.index(DO)] *= counts[_COINCIDENCE] / counts[MENTIONS]
    observed, expected = counts[AGREED] / counts[MENTIONS], chance.sum()
    return float((observed - expected) / (1 - expected)) if expected < 1 - 1e-9 else None


def _decisions(coding: Coding) -> dict[Mention, _Decision]:
    """A link that points forwards is read as one from its antecedent back to it."""
    decisions = dict.fromkeys(labelled(coding.annotation), _NEW)
    for chain in coding.chains:
        for previous, mention in pairwise(chain):
            if mention in decisions:
                decisions[mention] = _Decision(DO, (previous,), chain)
    for link in coding.annotation.links or ():
        if link.label not in (DN, DO) or len(link.antecedents) > 1:
            decisions[link.mention] = _Decision(link.label, link.antecedents)
        elif link.label == DO and link.antecedents[0] < link.mention:
            decisions[link.mention] = _Decision(DO, link.antecedents, decisions[link.mention].chain)
    return decisions


def _pooled_entities(
    annotators: Iterable[Mapping[Mention, _Decision]],
) -> tuple[dict[Mention, Mention], dict[Mention, float]]:
    """Each mention's entity by a plain vote, named by its first mention; and the chance that two
    earlier mentions, drawn at random, are of one entity."""
    votes: dict[Mention, list[_Decision]] = defaultdict(list)
    for decisions in annotators:
        for mention, decision in decisions.items():
            votes[mention].append(decision)
    entity: dict[Mention, Mention] = {}
    coincidence: dict[Mention, float] = {}
    size: Counter[Mention] = Counter()
    squares = 0
    for earlier, mention in enumerate(sorted(votes)):
        coincidence[mention] = squares / earlier**2 if earlier else 0
        named = [entity.get(d.antecedents[0], d.antecedents[0]) for d in votes[mention] if d.chain]
        chosen = mention
        if 2 * len(named) >= len(votes[mention]):
            chosen = max(set(named), key=lambda first: (named.count(first), size[first], first))
        entity[mention] = chosen
        squares += 2 * size[chosen] + 1
        size[chosen] += 1
    return entity, coincidence
