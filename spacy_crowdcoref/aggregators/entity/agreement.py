"""The weighted share of the votes that agree with each decision: version 1's confidence.

The posterior takes annotators' mistakes to be independent. They are not, so it is near 1 for
almost every mention, right or wrong. The weighted agreement ranks errors much better.
"""

import numpy as np

from ..ragged import sums
from ..votes import Bools, Floats
from .evidence import NEW
from .history import Assignment
from .inference import Decided
from .rates import Rates


def vote_weights(rates: Rates) -> Floats:
    """(annotators + 1, 2) how telling "new" and a link are, the crowd's mean being 1."""
    weights = rates.telling()
    return np.asarray(weights / weights[-1].mean())


class Tally:
    """The weighted votes on a block's mentions."""

    def __init__(self, decided: Decided) -> None:
        posterior, chosen, _ = decided
        block, hypotheses, rows = posterior.block, posterior.hypotheses, posterior.block.evidence
        weight = vote_weights(posterior.rates)[block.annotator, (rows.kind != NEW).astype(int)]
        weight = weight * rows.is_vote * posterior.row_weight
        # Where trusted annotators have decided, only their agreement with each other counts.
        weight = np.where(block.settled[rows.mention], rows.trusted, weight)
        # By hypothesis.
        self.backing = sums(hypotheses.of_claim, block.by_claim(weight), len(hypotheses))
        # By mention: all the votes, those for the decision, and the reading's probability of it.
        self.cast = sums(rows.mention, weight, block.count)
        self.agreeing = self.cast * block.surely_new
        self.agreeing[hypotheses.mention[chosen]] = self.backing[chosen]
        self.read = block.readings.new[block.mentions].copy()
        self.read[hypotheses.mention[chosen]] = np.minimum(posterior.read[chosen], 1)


def agreeing_share(
    agreeing: Floats, cast: Floats, prior: Floats, assignment: Assignment, settled: Bools
) -> Floats:
    """Equation 12. The prior casts one more vote, of which `prior` goes to the decision."""
    share = (agreeing + prior * ~settled) / (cast + ~settled)
    # A link is also wrong if the entity's previous mention does not belong there.
    upstream = np.where(assignment.joins & ~settled, share[assignment.previous()], 1)
    return np.asarray(share * np.sqrt(upstream))
