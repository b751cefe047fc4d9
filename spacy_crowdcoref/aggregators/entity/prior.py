"""A log-linear mention-ranking prior: from the words alone, which antecedent does a mention take?

A mention chooses among "new", a list of earlier mentions, and "far", which stands evenly for all
the other earlier ones. The list never depends on the votes, which would count them twice.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ..ragged import expand, sums
from ..votes import Floats, Ints
from . import features
from .features import FEATURES, NO_FEATURE, Slots
from .words import Words

# The list: this many mentions just before, and the last few with the same string or last word.
_WINDOW = 30
_NAMESAKES = 3
# The precision of the Gaussian prior on each weight.
_PRECISION = 3.0
_STEPS_PER_FIT = 12


@dataclass(frozen=True)
class Choices:
    """A number for each choice of each mention: a probability, or an expected count."""

    new: Floats  # (mentions,)
    far: Floats  # (mentions,)
    pair: Floats  # (pairs,)


class Ranking:
    """Each mention's list of antecedents, as pairs sorted by mention, with their features."""

    def __init__(self, words: Words, position: Ints, context: Floats | None) -> None:
        self.mention, self.antecedent = _pairs(words, position)
        listed = np.bincount(self.mention, minlength=len(position))
        self.unlisted = position - listed
        # With all weights at 0, "new" has one half and the other choices share the rest.
        self._even_odds = np.maximum(listed + (self.unlisted > 0), 1)
        self._slots = (
            features.of_new(words, position),
            features.of_far(words),
            features.of_pairs(words, self.mention, self.antecedent, context),
        )

    def probabilities(self, weights: Floats) -> Choices:
        new, far, pair = (np.exp(_scores(slots, weights)) for slots in self._slots)
        new, far = new * self._even_odds, far * (self.unlisted > 0)
        total = new + far + sums(self.mention, pair, len(new))
        return Choices(new / total, far / total, pair / total[self.mention])

    def fit(self, counts: Choices, weights: Floats) -> Floats:
        """Some steps from `weights` towards the most probable ones for these expected counts."""
        observed = self._feature_totals(counts)
        mass = counts.new + counts.far + sums(self.mention, counts.pair, len(counts.new))
        pair_mass = mass[self.mention]
        # Frequent and rare features differ in curvature by orders of magnitude.
        scale = 1 / np.sqrt(observed + _PRECISION)

        def loss(scaled: Floats) -> tuple[float, Floats]:
            trial = scaled * scale
            prior = self.probabilities(trial)
            expected = Choices(mass * prior.new, mass * prior.far, pair_mass * prior.pair)
            log_total = _scores(self._slots[0], trial) - np.log(prior.new)
            value = (mass * log_total).sum() + (trial * (_PRECISION * trial / 2 - observed)).sum()
            gradient = self._feature_totals(expected) - observed + _PRECISION * trial
            return float(value), gradient * scale

        options = {"maxiter": _STEPS_PER_FIT}
        result = minimize(loss, weights / scale, jac=True, method="L-BFGS-B", options=options)
        return np.asarray(result.x * scale)

    def _feature_totals(self, choices: Choices) -> Floats:
        totals = np.zeros(FEATURES)
        for slots, values in zip(
            self._slots, (choices.new, choices.far, choices.pair), strict=True
        ):
            for slot in slots:
                totals += np.bincount(slot, values, FEATURES)
        totals[NO_FEATURE] = 0
        return totals


def _scores(slots: Slots, weights: Floats) -> Floats:
    scores = weights[slots[0]]
    for slot in slots[1:]:
        scores += weights[slot]
    return scores


def _pairs(words: Words, position: Ints) -> tuple[Ints, Ints]:
    count = len(position)
    sizes = np.minimum(position, _WINDOW)
    mention, antecedent = expand(np.arange(count) - sizes, sizes)
    keys = []
    for ids in (words.string, words.last_word):
        order = np.argsort(ids, kind="stable")
        for step in range(1, _NAMESAKES + 1):
            later, earlier = order[step:], order[:-step]
            wanted = (ids[later] == ids[earlier]) & (later - earlier > _WINDOW)
            keys.append(later[wanted] * count + earlier[wanted])
    merged = np.concatenate([mention * count + antecedent, np.unique(np.concatenate(keys))])
    merged.sort(kind="stable")
    return merged // count, merged % count
