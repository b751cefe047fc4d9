"""From posteriors to entities.

A mention's decision depends only on the entities of earlier mentions. So deciding all mentions
at once, until nothing changes, ends exactly where one pass from left to right would, and it
runs on whole arrays.
"""

from dataclasses import dataclass

import numpy as np

from ..answers import DN, DO, NR, PR
from ..decisions import best_of_each
from ..ragged import find, sums
from ..votes import NO_TARGET, Bools, Ints
from .evidence import KINDS, NEW, OLD
from .posterior import Posterior
from .prior import Choices
from .problem import Problem
from .rates import Rates


@dataclass(frozen=True)
class Reading:
    """A label and a target for each mention."""

    label: Ints
    target: Ints

    @property
    def joins(self) -> Bools:
        return np.asarray((self.label == DO) & (self.target >= 0))

    @property
    def outside(self) -> Bools:
        return np.isin(self.label, (NR, PR))

    def without_dangling_links(self) -> "Reading":
        """A link to an NR or PR mention, from a trusted vote or an unsettled round, becomes DN."""
        dangling = self.joins & self.outside[np.maximum(self.target, 0)]
        return Reading(
            np.where(dangling, DN, self.label), np.where(dangling, NO_TARGET, self.target)
        )

    def entities(self) -> Ints:
        """Each mention's entity, named by its first mention."""
        entity = np.where(self.joins, self.target, np.arange(len(self.label)))
        while not np.array_equal(entity, further := entity[entity]):
            entity = further
        return entity


class Solver:
    def __init__(self, problem: Problem, link_preference: float) -> None:
        self._problem, self._link_preference = problem, link_preference
        self._merit = _antecedent_merit(problem)
        count = len(problem.position)
        self.reading = Reading(np.full(count, DN), np.full(count, NO_TARGET))

    def settle(self, rates: Rates, prior: Choices, rounds: int) -> tuple[Posterior, Ints]:
        """Revise `reading` until it is stable. Returns its posterior and the chosen hypotheses."""
        for _ in range(rounds):
            before = self.reading
            posterior = Posterior(self._problem, rates, prior, before.entities(), before.outside)
            chosen = self._choose(posterior)
            self.reading = self._read(posterior, chosen)
            if np.array_equal(before.label, self.reading.label) and np.array_equal(
                before.target, self.reading.target
            ):
                break
        return posterior, chosen

    def _choose(self, posterior: Posterior) -> Ints:
        """First the kind, so that doubt between two entities does not make a mention new."""
        hypotheses, probability = posterior.hypotheses, posterior.probability
        cell = hypotheses.mention * KINDS + hypotheses.kind
        of_kind = sums(cell, probability, len(self._problem.position) * KINDS)[cell]
        of_kind[hypotheses.kind == OLD] *= self._link_preference
        # The prior and the hints weigh the annotators' answers, and never give one of their own.
        said = hypotheses.backed_by(self._problem.evidence.is_vote)
        eligible = posterior.possible & (said | (hypotheses.kind == NEW))
        return best_of_each(hypotheses.candidates, eligible, said, of_kind, probability)

    def _read(self, posterior: Posterior, chosen: Ints) -> Reading:
        hypotheses, count = posterior.hypotheses, len(self._problem.position)
        best = np.zeros(len(hypotheses), dtype=np.int64)
        np.maximum.at(best, hypotheses.backed[: len(self._merit)], self._merit)
        target = np.where(hypotheses.kind == OLD, best % count, hypotheses.target)
        reading = Reading(np.full(count, DN), np.full(count, NO_TARGET))
        reading.label[hypotheses.mention[chosen]] = hypotheses.label[chosen]
        reading.target[hypotheses.mention[chosen]] = target[chosen]
        return reading


def _antecedent_merit(problem: Problem) -> Ints:
    """Which member to name as the antecedent: the trusted one, the most named, the nearest.

    The remainder of a merit by the number of mentions is the member.
    """
    evidence, count = problem.evidence, len(problem.position)
    links = (evidence.kind == OLD) & evidence.is_vote
    keys, key = np.unique((evidence.mention * count + evidence.target)[links], return_inverse=True)
    weight = np.where(evidence.trusted[links], problem.row_counts.max(), 1)
    named = np.append(np.bincount(key, weight).astype(np.int64), 0)
    place, found = find(keys, evidence.mention[evidence.member_row] * count + evidence.member)
    return np.asarray(named[place] * found * count + evidence.member)
