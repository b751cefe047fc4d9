"""The mention-pair annotation model of Paun, Chamberlain, Kruschwitz, Yu and Poesio (EMNLP 2018).

Each distinct label of a mention is a candidate, true or false. An annotator votes yes on their
own label and no on the others, with a sensitivity and a specificity for each class. All priors
are Beta(1, 1), and the fit is mean-field variational inference.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import digamma, expit

from ...data.fields import LABELS
from ...runtime.progress import track
from ..answers import CLASSES
from ..base import Aggregator, Arrays, VoteWeights, warn_if_collapsed
from ..decisions import Decisions, choose, distinct
from ..votes import Floats, Ints, Votes
from .options import MPAOptions


@dataclass(frozen=True)
class Betas:
    """Variational Beta parameters. The last axis counts successes, then failures."""

    truth: Floats  # (classes, 2)
    sensitivity: Floats  # (annotators + pooled, classes, 2)
    specificity: Floats  # (annotators + pooled, classes, 2)

    @classmethod
    def initial(cls, annotators: int) -> "Betas":
        """Just above one half: enough to say that yes means true."""
        rates = np.tile([1.1, 1.0], (annotators + 1, CLASSES, 1))
        return cls(np.ones((CLASSES, 2)), rates, rates)


class Ballots:
    """The yes and no votes. No votes are summed per mention and class, never listed."""

    def __init__(self, votes: Votes, rows: Ints, row_count: int) -> None:
        self.candidates, self._chosen = distinct(votes.mention, votes.label, votes.target)
        self._own_cell = rows[votes.annotator] * CLASSES + votes.label
        self._cell = self.candidates.mention * CLASSES + self.candidates.label
        self._seen = csr_matrix(
            (np.ones(len(votes.mention)), (votes.mention, rows[votes.annotator])),
            shape=(votes.mention_count, row_count),
        )

    def log_odds(self, betas: Betas) -> Floats:
        """Each candidate's posterior log-odds of being true."""
        truth, hit, pass_over = map(
            _expected_log, (betas.truth, betas.sensitivity, betas.specificity)
        )
        yes = hit[..., 0] - pass_over[..., 1]
        no = hit[..., 1] - pass_over[..., 0]
        all_no = (self._seen @ no).ravel()[self._cell]
        turned_yes = np.bincount(self._chosen, (yes - no).ravel()[self._own_cell])
        return np.asarray((truth[:, 0] - truth[:, 1])[self.candidates.label] + all_no + turned_yes)

    def update(self, posterior: Floats) -> Betas:
        yes_true, no_true = self._tally(posterior)
        yes_false, no_false = self._tally(1 - posterior)
        truth = [np.bincount(self.candidates.label, p, CLASSES) for p in (posterior, 1 - posterior)]
        return Betas(
            1 + np.stack(truth, axis=-1).astype(float),
            1 + _with_pooled(np.stack([yes_true, no_true], axis=-1)),
            1 + _with_pooled(np.stack([no_false, yes_false], axis=-1)),
        )

    def _tally(self, weight: Floats) -> tuple[Floats, Floats]:
        """The weighted yes and no votes of each annotator on each class."""
        mentions, rows = self._seen.shape
        per_cell = np.bincount(self._cell, weight, mentions * CLASSES).reshape(-1, CLASSES)
        yes = np.bincount(self._own_cell, weight[self._chosen], rows * CLASSES).reshape(-1, CLASSES)
        return yes.astype(float), self._seen.T @ per_cell - yes


def _expected_log(beta: Floats) -> Floats:
    return np.asarray(digamma(beta) - digamma(beta.sum(axis=-1, keepdims=True)))


def _with_pooled(counts: Floats) -> Floats:
    counts[-1] = counts[:-1].sum(axis=0)
    return counts


class MPA(Aggregator[MPAOptions]):
    betas = Betas.initial(0)

    def _fit(self, votes: Votes, context: Floats | None, seed: int) -> None:
        count = len(votes.annotators)
        ballots = Ballots(votes, np.arange(count), count + 1)
        betas = Betas.initial(count)
        previous: Floats = np.zeros(len(ballots.candidates.mention))
        for _ in track(range(self.options.iterations), "Fitting", "iterations"):
            posterior = expit(ballots.log_odds(betas))
            betas = ballots.update(posterior)
            if np.abs(posterior - previous).max() < self.options.tolerance:
                break
            previous = posterior
        self.betas = betas
        decisions = choose(votes, ballots.candidates, ballots.log_odds(betas), previous)
        warn_if_collapsed("mpa", votes, decisions.label)

    def predict(self, votes: Votes, context: Floats | None) -> Decisions:
        ballots = Ballots(votes, self.rows(votes.annotators), len(self.annotators) + 1)
        log_odds = ballots.log_odds(self.betas)
        return choose(votes, ballots.candidates, log_odds, expit(log_odds))

    def vote_weights(self, votes: Votes, context: Floats | None) -> VoteWeights:
        rows = self.rows(votes.annotators)[votes.annotator]
        rates = digamma(self.betas.sensitivity) + digamma(self.betas.specificity)
        return VoteWeights(
            (rates[..., 0] - rates[..., 1])[rows, votes.label],
            "A weight is what this vote adds to the log-odds of its label. MPA counts links to "
            "different mentions of one entity as different labels.",
        )

    def _figures(self) -> dict[str, Floats]:
        def mean(beta: Floats) -> Floats:
            return np.asarray(beta[..., 0] / beta.sum(axis=-1))

        sensitivity, specificity = self.betas.sensitivity, self.betas.specificity
        figures = {"reliability": mean(1 + (sensitivity - 1).sum(axis=1))}
        for index, label in enumerate(LABELS):
            figures[f"sensitivity_{label}"] = mean(sensitivity[:, index])
            figures[f"specificity_{label}"] = mean(specificity[:, index])
        return figures

    def to_arrays(self) -> Arrays:
        return dict(vars(self.betas))

    def from_arrays(self, arrays: Arrays) -> None:
        self.betas = Betas(**arrays)
