"""The E-step: given the entities of the earlier mentions, what is each mention?"""

import numpy as np

from ..answers import NR, PR
from ..decisions import distinct
from ..ragged import expand, find, softmax, starts_of, sums
from ..votes import NO_TARGET, Bools, Floats, Ints
from .evidence import KINDS, NEW, OLD, SPLIT, kind_of
from .prior import Choices
from .problem import Problem
from .rates import ANSWERS, ASTRAY, Counts, Rates
from .words import FORMS

# The chance of any one antecedent of a property, or set of antecedents of a plural.
_OTHER_TARGET = 0.2
_TINY = 1e-9


class Hypotheses:
    """What the evidence says that each mention might be: new, an entity, NR, PR or a plural.

    An OLD hypothesis has an entity, named by its first mention, as its target.
    """

    def __init__(self, problem: Problem, entity: Ints) -> None:
        evidence = problem.evidence
        plain = np.flatnonzero(evidence.kind != OLD)
        # Which row backs which hypothesis, and with what share of itself. Members come first.
        self.backer = np.concatenate([evidence.member_row, plain])
        self.backing = np.concatenate([evidence.member_share, np.ones(len(plain))])
        # "New" is always possible, even where nobody says so.
        voted = problem.voted
        self.candidates, index = distinct(
            np.concatenate([evidence.mention[self.backer], voted]),
            np.concatenate([evidence.label[self.backer], np.full(len(voted), NEW)]),
            np.concatenate(
                [entity[evidence.member], evidence.target[plain], np.full(len(voted), NO_TARGET)]
            ),
        )
        self.backed = index[: len(self.backer)]
        self.mention = self.candidates.mention
        self.label = self.candidates.label
        self.target = self.candidates.target
        self.kind = kind_of(self.label, self.target)

    def __len__(self) -> int:
        return len(self.mention)

    def backed_by(self, rows: Bools) -> Bools:
        return sums(self.backed, rows[self.backer], len(self)) > 0


class Posterior:
    """Bayes' rule over each mention's hypotheses. `outside` marks the NR and PR mentions."""

    def __init__(
        self, problem: Problem, rates: Rates, prior: Choices, entity: Ints, outside: Bools
    ) -> None:
        self.problem, self._rates, self._choices, self._entity = problem, rates, prior, entity
        self.hypotheses = hypotheses = Hypotheses(problem, entity)
        self._old = np.flatnonzero(hypotheses.kind == OLD)
        self._weigh_entities()
        self._weigh_strays()
        self._weigh_answers()
        evidence = problem.evidence
        # A trusted vote rules out the other hypotheses, and needs no weight beside that.
        weight = (evidence.weight * ~evidence.trusted)[self._row]
        log_likelihood = sums(self._hypothesis, weight * np.log(self._likelihood), len(hypotheses))
        self.possible = self._possible(outside)
        scores = np.where(self.possible, np.log(self.prior) + log_likelihood, -np.inf)
        self.probability = softmax(hypotheses.mention, scores, len(entity))

    def _weigh_entities(self) -> None:
        """Each hypothesis's prior. An entity has that of all its earlier mentions together."""
        hypotheses, ranking, entity = self.hypotheses, self.problem.ranking, self._entity
        count = len(entity)
        mention, target = hypotheses.mention[self._old], hypotheses.target[self._old]
        pairs = self.problem.linked_pairs
        place, found = find(
            mention * count + target,
            ranking.mention[pairs] * count + entity[ranking.antecedent[pairs]],
        )
        self._pairs, self._pair_place = pairs[found], place[found]

        members = np.sort(entity * count + np.arange(count))
        self._size = np.searchsorted(members, target * count + mention) - np.searchsorted(
            members, target * count
        )
        unlisted = self._size - np.bincount(self._pair_place, minlength=len(mention))
        self._far = self._choices.far[mention] * unlisted / np.maximum(ranking.unlisted[mention], 1)
        listed = sums(self._pair_place, self._choices.pair[self._pairs], len(mention))

        self.prior = np.where(
            hypotheses.kind == NEW,
            self._choices.new[hypotheses.mention],
            self._rates.kind_share[hypotheses.kind] * _target_chance(hypotheses.kind),
        )
        self.prior[self._old] = listed + self._far + _TINY

    def _weigh_strays(self) -> None:
        """The chance of each row's antecedents if the answer is wrong.

        A tempted annotator errs as the prior expects, and a blind one links anywhere. So a
        plausible link is weak evidence, and an implausible one on which people agree is strong.
        """
        hypotheses, evidence, old = self.hypotheses, self.problem.evidence, self._old
        mention = hypotheses.mention[old]

        def of_rows(values: Floats) -> Floats:
            spread = np.zeros(len(hypotheses))
            spread[old] = values
            shares = spread[hypotheses.backed] * hypotheses.backing
            return sums(hypotheses.backer, shares, len(evidence.mention))

        tempted = self._rates.tempted[self.problem.rows]
        plausible = self.prior[old] / np.maximum(1 - self._choices.new[mention], _TINY)
        self._tempting = tempted * of_rows(plausible)
        blind = (1 - tempted) * of_rows(self._size / self.problem.position[mention])
        self._stray = np.where(
            evidence.kind == OLD, self._tempting + blind, _target_chance(evidence.kind)
        )

    def _weigh_answers(self) -> None:
        """The likelihood of every row under every hypothesis about its mention."""
        problem, hypotheses, evidence = self.problem, self.hypotheses, self.problem.evidence
        sizes = problem.row_counts[hypotheses.mention]
        first_row = problem.row_starts[hypotheses.mention]
        self._hypothesis, self._row = hypothesis, row = expand(first_row, sizes)
        cell = (starts_of(sizes) - first_row)[hypotheses.backed] + hypotheses.backer
        share = sums(cell, hypotheses.backing, len(row))

        truth, answer = hypotheses.kind[hypothesis], evidence.kind[row]
        # What an annotator could not say or did not see looks like a new entity to them.
        looks_new = evidence.clusters_only[row] & (truth != OLD)
        looks_new |= self._unseen(truth)
        truth = np.where(looks_new, NEW, truth)
        form = problem.form[evidence.mention]
        self._given = (((problem.rows * FORMS + form)[row] * KINDS) + truth) * ANSWERS

        table = self._rates.by_form().ravel()
        rate = table[self._given + answer]
        self._same_kind = same = truth == answer
        self._right = rate * np.where(truth == NEW, 1, share) * same
        self._likelihood = self._right + self._stray[row] * np.where(
            same, table[self._given + ASTRAY], rate
        )

    def _unseen(self, truth: Ints) -> Bools:
        """Whether a partial clustering has no earlier mention of the hypothesis's entity."""
        evidence, width = self.problem.evidence, self.problem.evidence.annotator.max() + 1
        unseen = evidence.partial[self._row] & (truth == OLD)
        partial = np.flatnonzero(evidence.partial)
        keys, first = np.unique(
            self._entity[evidence.mention[partial]] * width + evidence.annotator[partial],
            return_index=True,
        )
        row = self._row[unseen]
        wanted = self.hypotheses.target[self._hypothesis[unseen]] * width + evidence.annotator[row]
        place, found = find(keys, wanted)
        unseen[unseen] = ~found | (evidence.mention[partial[first[place]]] >= evidence.mention[row])
        return np.asarray(unseen)

    def _possible(self, outside: Bools) -> Bools:
        hypotheses, evidence = self.hypotheses, self.problem.evidence
        settled = self.problem.settled[hypotheses.mention]
        possible = (
            ~np.isin(hypotheses.kind, (NR, PR)) | ~self.problem.must_refer[hypotheses.mention]
        )
        possible[self._old] = ~outside[hypotheses.target[self._old]]
        possible = np.where(settled, hypotheses.backed_by(evidence.trusted), possible)
        return np.asarray(possible)

    def annotator_counts(self, annotators: int) -> Counts:
        hypotheses, evidence, row = self.hypotheses, self.problem.evidence, self._row
        mass = self.probability[self._hypothesis] * evidence.is_vote[row]
        wrong = mass * (1 - self._right / self._likelihood)
        astray = wrong * self._same_kind
        cells = annotators * FORMS * KINDS * ANSWERS
        answers = sums(self._given + evidence.kind[row], mass - astray, cells)
        answers += sums(self._given + ASTRAY, astray, cells)

        strays = sums(row, wrong, len(evidence.kind)) * (evidence.kind == OLD)
        tempted = strays * self._tempting / self._stray
        return Counts(
            answers.reshape(annotators, FORMS, KINDS, ANSWERS),
            np.stack(
                [sums(self.problem.rows, n, annotators) for n in (tempted, strays - tempted)], 1
            ),
            sums(hypotheses.kind, self.probability, KINDS),
        )

    def choice_counts(self) -> Choices:
        """The posterior, shared out over the prior's choices in proportion to the prior."""
        hypotheses, count = self.hypotheses, len(self._entity)
        gain = (self.probability / self.prior)[self._old]
        pair = np.zeros(len(self._choices.pair))
        pair[self._pairs] = self._choices.pair[self._pairs] * gain[self._pair_place]
        return Choices(
            sums(hypotheses.mention, self.probability * (hypotheses.kind == NEW), count),
            sums(hypotheses.mention[self._old], self._far * gain, count),
            pair,
        )


def _target_chance(kind: Ints) -> Floats:
    return np.where((kind == PR) | (kind == SPLIT), _OTHER_TARGET, 1.0)
