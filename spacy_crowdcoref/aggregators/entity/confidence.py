"""Version 2's confidence, which is the probability of being right, and its alternatives."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from ..decisions import Alternatives
from ..ragged import sums
from ..votes import Floats
from .agreement import Tally, agreeing_share
from .constants import (
    CONFIDENCE_WEIGHTS,
    LEAST_ALTERNATIVE,
    MOST_ALTERNATIVES,
    SUREST,
    TINY,
)
from .history import Assignment
from .inference import Decided, antecedents
from .posterior import Parameters
from .problem import Problem


def confidence(
    problem: Problem, parameters: Parameters, tallies: Sequence[Tally], whole: Assignment
) -> Floats:
    """Where trusted annotators decided it is their share, and without any evidence it is 0."""
    agreeing, cast, read = np.concatenate([(t.agreeing, t.cast, t.read) for t in tallies], axis=1)
    weight = parameters.reading_weight
    weight = np.zeros(problem.count) if weight is None else weight
    words = np.where(whole.joins, 1 - parameters.prior.new, parameters.prior.new)
    prior = (1 - weight) * words + weight * read
    share = agreeing_share(agreeing, cast, prior, whole, problem.settled)
    is_alone, is_untrained = problem.votes.per_mention() == 1, np.ptp(parameters.prior.odds) == 0
    odds = _logit(share)
    calibrated = probability(
        [
            np.ones(problem.count),
            1.0 * whole.joins,
            np.log1p(agreeing),
            odds,
            (1 - weight) * odds * is_alone,
            (1 - weight) * odds * is_untrained,
            (1 - weight) * _logit(words),
            weight * _logit(read),
            weight,
        ]
    )
    return np.asarray(np.where(problem.settled, share, calibrated) * (problem.voted | (weight > 0)))


def probability(terms: Sequence[Floats]) -> Floats:
    """Equation 22."""
    weighted = (weight * term for weight, term in zip(CONFIDENCE_WEIGHTS, terms, strict=True))
    return np.asarray(expit(sum(weighted)))


def _logit(probability: Floats) -> Floats:
    return np.asarray(logit(probability.clip(1 - SUREST, SUREST)))


def rivals(decided: Decided, tally: Tally) -> Alternatives:
    """Equation 23: the rivals that a vote or the reading supports, and their shares of doubt."""
    posterior, chosen, _ = decided
    block, hypotheses = posterior.block, posterior.hypotheses
    mention, is_free = hypotheses.mention, ~block.settled[hypotheses.mention]
    by_reading = posterior.reading_weight * posterior.read * posterior.seen
    prior = (1 - posterior.reading_weight) * posterior.word_prior + by_reading
    support = tally.backing + prior * is_free
    # What the prior gives to no hypothesis stands for the answers that nobody thought of.
    unlisted = np.maximum(1 - sums(mention, prior, block.count), 0) * ~block.settled
    support[chosen] = 0
    doubt = sums(mention, support, block.count) + unlisted + TINY
    is_supported = tally.backing + by_reading * is_free >= LEAST_ALTERNATIVE
    own = np.flatnonzero((support > 0) & is_supported & posterior.possible)
    return Alternatives(
        mention=mention[own] + block.mentions.start,
        label=hypotheses.label[own],
        target=antecedents(posterior)[own],
        probability=(support / doubt[mention])[own],
    )


def alternatives(parts: Sequence[Alternatives], confidence: Floats) -> Alternatives:
    """The likeliest few of each mention's `rivals`, which share what its confidence leaves."""
    mention, label, target, share = map(np.concatenate, zip(*parts, strict=True))
    probability = share * (1 - confidence[mention])
    order = np.lexsort((-probability, mention))
    rank = np.arange(len(order)) - np.searchsorted(mention, mention)
    kept = order[(rank < MOST_ALTERNATIVES) & (probability[order] >= LEAST_ALTERNATIVE)]
    return Alternatives(mention[kept], label[kept], target[kept], probability[kept])
