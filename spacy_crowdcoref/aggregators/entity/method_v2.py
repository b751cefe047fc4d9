"""Version 2 adds a weight for each vote, a resolver's reading, and a calibrated confidence."""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import attrgetter

import numpy as np

from ...errors import show_some, warn
from ...runtime.progress import track
from ...runtime.shards import Shards
from ..base import Arrays, VoteWeights
from ..decisions import Decisions
from ..ragged import group_by, sums
from ..votes import Floats, Ints, Votes
from .agreement import Tally
from .chains import OwnChains
from .confidence import alternatives, confidence, rivals
from .constants import CAREFUL_AFTER, CROWDED, TYPICAL_READING
from .copies import Copies, compare
from .crowd import Screened, Screening
from .history import Assignment
from .inference import Decided
from .method import Entity
from .options import EntityOptions
from .posterior import Parameters, Posterior
from .problem import Problem
from .rates import Counts, Rates
from .reading import Forecasts, weight_of


class _Part(Screened):
    """A problem, with what the weights of its votes and its reading are made from."""

    # From the last E-step. Before the first, the reading counts only where nobody has answered.
    forecasts: Forecasts | None = None

    def note(self, posteriors: Iterable[Posterior]) -> None:
        problem, votes = self.problem, self.problem.votes
        if votes.readings.is_read.any():
            own = Forecasts.joined(
                Forecasts.of(one, self.independence, votes.saw_suggestions) for one in posteriors
            )
            keys = problem.topic[own.mention] * len(votes.annotators) + own.annotator
            self.forecasts = own.for_each_person(group_by(keys)[1])


class EntityV2(Entity):
    takes_reading = True
    calibrated = True
    version = 2
    learner = _Part

    def __init__(self, options: EntityOptions) -> None:
        super().__init__(options)
        self._copies = Copies.none()
        # The reading's share in predicting people; empty if fitting saw no reading.
        self._reading_share: Floats = np.zeros(0)
        # By annotator. The last is for strangers, and stays 0.
        self._careless: Floats = np.zeros(1)

    def fit(self, votes: Votes, context: Floats | None, seed: int) -> None:
        super().fit(votes, context, seed)
        for group in self.copies():
            warn(_copy_warning(group))
        if self.reading_weight == 0:
            warn(
                "the resolver's reading predicts these people's answers little better than the "
                "words alone, so it counts for nothing beside them; either it cannot read these "
                "texts (see `crowdcoref train-resolver`), or the answers are mostly careless"
            )

    def _learn(self, votes: Votes, parts: Shards[_Part]) -> None:
        screening, self._reading_share = Screening(votes, parts), np.zeros(0)
        self._careless = np.zeros(len(votes.annotators) + 1)
        for iteration in track(range(self.options.iterations), "Fitting", "iterations"):
            # Later iterations start from nearly the right entities, and need only one round.
            counts = parts.map(partial(self._expect_weighted, rounds=1 if iteration else 2))
            self._maximise(parts, counts, votes.trusted)
            self._weigh_reading(list(filter(None, parts.map(attrgetter("forecasts")))))
            if iteration == 0:
                screening.find_copies(self.rates)
            elif iteration == CAREFUL_AFTER:
                screening.clear_the_careful(self.rates)
        self._copies = screening.copies
        if self.options.iterations:
            screening.warn_if_nobody_agrees()
            screening.warn_of_the_unchecked()

    def _expect_weighted(self, part: _Part, rounds: int) -> list[Counts]:
        posteriors = list(part.posteriors(self._weighted(part, self.rates, self._careless), rounds))
        part.note(posteriors)
        return part.count(posteriors)

    def _weigh_reading(self, parts: Sequence[Forecasts]) -> None:
        if parts and (forecasts := Forecasts.joined(parts)).weight.any():
            self._careless = forecasts.carelessness(len(self._careless))
            self._reading_share = forecasts.shares(
                np.zeros_like(forecasts.vote), 1, TYPICAL_READING, self._careless
            )

    def _weighted(self, part: _Part, rates: Rates, careless: Floats) -> Parameters:
        problem, forecasts = part.problem, part.forecasts
        topics, is_read = len(problem.votes.texts), problem.votes.readings.is_read
        prior, weight = problem.ranking.probabilities(self.weights), part.independence.copy()
        if not is_read.any():
            return Parameters(rates, prior, weight)
        by_topic: Floats = np.zeros(topics)
        if forecasts is not None:
            topic = problem.topic[forecasts.mention]
            (expected,) = self._reading_share if len(self._reading_share) else [TYPICAL_READING]
            by_topic = weight_of(forecasts.shares(topic, topics, expected, careless))
            # Equation 20: what a person may have taken from the resolver is not counted again.
            suggested = forecasts.saw_suggestions * np.minimum(forecasts.by_reading, 1)
            weight[forecasts.vote] *= 1 - by_topic[topic] * suggested
        # Where nobody has answered, the reading decides alone, unless it has proved useless.
        is_unlabelled = sums(problem.topic, problem.voted, topics) == 0
        reading_weight = np.where(is_unlabelled, 1, by_topic)[problem.topic]
        reading_weight = np.where(problem.voted, reading_weight, reading_weight > 0) * is_read
        answers = sums(problem.topic[problem.votes.mention], part.independence, topics)
        is_crowded = answers >= CROWDED * np.diff(problem.votes.topic_starts)
        return Parameters(rates, prior, weight, reading_weight, is_crowded[problem.topic])

    def _parameters(self, problem: Problem, rows: Ints) -> Parameters:
        part, rates, careless = _Part(problem), self.rates.of(rows), self._careless[rows]
        part.independence = self._independence(problem.votes, rows)
        # The reading is judged in each topic against the consensus that it has had no say in.
        part.note(part.posteriors(self._weighted(part, rates, careless), rounds=2))
        return self._weighted(part, rates, careless)

    def _independence(self, votes: Votes, rows: Ints) -> Floats:
        suspects = [*self._copies.members, len(self.annotators)]
        if not np.isin(rows[votes.annotator], suspects).any():
            return np.ones(len(votes.mention))
        comparison = compare(OwnChains(votes), self._copies.strength[rows])
        return self._copies.weights(votes, comparison, rows)

    def _decisions(
        self, problem: Problem, parameters: Parameters, blocks: Iterable[Decided]
    ) -> Decisions:
        assignments, tallies, doubts = [], [], []
        for decided in blocks:
            assignments.append(decided.assignment)
            tallies.append(Tally(decided))
            doubts.append(rivals(decided, tallies[-1]))
        whole = Assignment.joined(assignments)
        sureness = confidence(problem, parameters, tallies, whole)
        return Decisions(whole.label, whole.target, sureness, alternatives(doubts, sureness))

    def vote_weights(self, votes: Votes, context: Floats | None) -> VoteWeights:
        values, meaning = super().vote_weights(votes, context)
        independence = self._independence(votes, self.rows(votes.annotators))
        return VoteWeights(values * independence, f"{meaning} Copies share one weight.")

    def copies(self) -> list[list[str]]:
        names = list(self.annotators)
        return sorted(sorted(names[row] for row in group) for group in self._copies.groups())

    @property
    def reading_weight(self) -> float | None:
        return float(weight_of(self._reading_share)[0]) if len(self._reading_share) else None

    def notes(self) -> list[str]:
        if not self.reading_weight:
            return []
        verdict = "well" if self.reading_weight > 0.5 else "only fairly"
        return [
            f"The resolver's reading predicts these people's answers {verdict}, "
            f"and has a weight of {self.reading_weight:.2f} out of 1."
        ]

    def reliability(self) -> dict[str, dict[str, float]]:
        group_of = {name: n for n, group in enumerate(self.copies(), start=1) for name in group}
        return {
            name: row | {"copy_group": group_of.get(name, 0)}
            for name, row in super().reliability().items()
        }

    def to_arrays(self) -> Arrays:
        copies = {f"copies.{name}": array for name, array in vars(self._copies).items()}
        reading = {"reading_share": self._reading_share, "careless": self._careless}
        return super().to_arrays() | copies | reading

    def from_arrays(self, arrays: Arrays) -> None:
        super().from_arrays(arrays)
        self._copies = Copies(**{name: arrays[f"copies.{name}"] for name in vars(self._copies)})
        self._reading_share = arrays["reading_share"]
        # Some stored models lack it.
        self._careless = arrays.get("careless", np.zeros(len(self.annotators) + 1))


def _copy_warning(group: Sequence[str]) -> str:
    if len(group) == 1:
        finding = f"annotator {show_some(group)} shares unlikely answers with someone in each topic"
    else:
        finding = f"annotators {show_some(group, 8)} give the same unlikely answers"
    return f"{finding}, as a copy would; such answers count once"
