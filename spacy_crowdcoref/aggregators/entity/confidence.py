"""How far to trust each decision.

The posterior takes annotators' mistakes to be independent. They are not, so it is near 1 for
almost every mention, right or wrong. The weighted agreement ranks errors much better.
"""

import numpy as np

from ..ragged import sums
from ..votes import Floats, Ints
from .evidence import NEW, OLD
from .inference import Reading
from .posterior import Posterior
from .prior import Choices
from .rates import Rates

_LEAST_VOTE_WEIGHT = 0.05


def confidence(
    posterior: Posterior, chosen: Ints, reading: Reading, rates: Rates, prior: Choices
) -> Floats:
    problem, hypotheses = posterior.problem, posterior.hypotheses
    evidence, count = problem.evidence, len(reading.label)
    says_link = (evidence.kind != NEW).astype(int)
    weight = _vote_weights(rates)[problem.rows, says_link] * evidence.is_vote
    # Where trusted annotators have decided, only their agreement with each other counts.
    weight = np.where(problem.settled[evidence.mention], evidence.trusted, weight)
    unsettled = ~problem.settled
    backing = hypotheses.backing * weight[hypotheses.backer]
    backing = sums(hypotheses.backed, backing, len(hypotheses))
    agreeing = sums(hypotheses.mention[chosen], backing[chosen], count)
    # The words cast one more vote, on whether the mention joins an entity at all.
    agreeing += np.where(reading.joins, 1 - prior.new, prior.new) * unsettled
    agreement = agreeing / (sums(evidence.mention, weight, count) + unsettled)
    # A link is also wrong if the entity's previous mention does not belong there.
    upstream = np.where(reading.joins & unsettled, agreement[_previous(reading)], 1)
    return np.asarray(agreement * np.sqrt(upstream) * (problem.row_counts > 0))


def _vote_weights(rates: Rates) -> Floats:
    """Each annotator's log likelihood ratio for "new" and for a link, the crowd's mean being 1."""
    old, new = rates.confusion[:, OLD], rates.confusion[:, NEW]
    ratios = np.stack([new[:, NEW] / old[:, NEW], old[:, OLD] / new[:, OLD]], axis=1)
    weights = np.maximum(np.log(ratios), _LEAST_VOTE_WEIGHT)
    return np.asarray(weights / weights[-1].mean())


def _previous(reading: Reading) -> Ints:
    """For a mention that joins an entity, that entity's nearest earlier mention."""
    order = np.argsort(reading.entities(), kind="stable")
    previous = np.empty_like(order)
    previous[order] = np.roll(order, 1)
    return previous
