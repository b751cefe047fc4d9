"""Majority voting on whole labels: a class with its antecedents."""

import numpy as np

from ..base import Aggregator, Arrays, VoteWeights
from ..decisions import Decisions, choose, distinct
from ..votes import Floats, Votes
from .options import MajorityOptions


class Majority(Aggregator[MajorityOptions]):
    def _fit(self, votes: Votes, context: Floats | None, seed: int) -> None:
        """There is nothing to learn."""

    def predict(self, votes: Votes, context: Floats | None) -> Decisions:
        candidates, chosen = distinct(votes.mention, votes.label, votes.target)
        share = np.bincount(chosen) / votes.per_mention()[candidates.mention]
        return choose(votes, candidates, share, share)

    def vote_weights(self, votes: Votes, context: Floats | None) -> VoteWeights:
        return VoteWeights(
            np.ones(len(votes.mention)),
            "Every vote weighs the same. "
            "Links to different mentions of one entity are counted apart.",
        )

    def _figures(self) -> dict[str, Floats]:
        return {}

    def to_arrays(self) -> Arrays:
        return {}

    def from_arrays(self, arrays: Arrays) -> None:
        """There is nothing to load."""
