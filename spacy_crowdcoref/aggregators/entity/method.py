"""Version 1: fitting by EM, and applying. Version 2 extends it."""

import json
from collections.abc import Iterable
from dataclasses import asdict, fields
from functools import partial
from itertools import chain
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from ...runtime.progress import track
from ...runtime.shards import Shards
from ...runtime.threads import spread
from ..answers import DN
from ..base import Aggregator, Arrays, VoteWeights, check_width
from ..decisions import Decisions
from ..reasons import Explanation
from ..votes import Bools, Floats, Ints, Votes
from . import prior
from .agreement import Tally, agreeing_share, vote_weights
from .evidence import NEW, OLD
from .history import Assignment
from .inference import Decided, Learner, decide
from .options import EntityOptions
from .posterior import Parameters
from .problem import Problem, divide, feature_count
from .rates import ASTRAY, Counts, Rates
from .reasons import MEANING, Terms
from .words import Lexicon

# Indexing votes is slow, so fitting leaves its problems here for predicting on the same votes,
# with the lexicon and context that they were made from. They go when the votes go.
_INDEXED = WeakKeyDictionary[Votes, tuple[Lexicon, Floats | None, Shards[Learner]]]()


class Entity(Aggregator[EntityOptions]):
    takes_context = True
    takes_trusted = True
    version: ClassVar[int] = 1
    learner: ClassVar[type[Learner]] = Learner

    def __init__(self, options: EntityOptions) -> None:
        super().__init__(options)
        self.lexicon = Lexicon()
        self.rates = Rates.typical(0)
        self.weights: Floats = np.zeros(feature_count(self.version))
        # The mean of the mention vectors in training; empty without an encoder.
        self.centre: Floats = np.zeros(0, dtype=np.float32)

    def _fit(self, votes: Votes, context: Floats | None, seed: int) -> None:
        """Nothing is random, so the seed is not used."""
        self.lexicon = Lexicon.count(votes.texts)
        self.centre = np.zeros(0, dtype=np.float32) if context is None else context.mean(axis=0)
        self.rates, self.weights = Rates.typical(len(votes.annotators)), np.zeros_like(self.weights)
        learners = self._learners(votes, context)
        self._learn(votes, learners)
        _INDEXED[votes] = (self.lexicon, context, learners)

    def _learn(self, votes: Votes, learners: Shards[Any]) -> None:
        for _ in track(range(self.options.iterations), "Fitting", "iterations"):
            counts = learners.map(partial(_expect, self.rates, self.weights))
            self._maximise(learners, counts, votes.trusted)

    def _maximise(
        self, learners: Shards[Learner], counts: Iterable[list[Counts]], trusted: Bools
    ) -> None:
        """The M-step, from each problem's expected counts."""
        self.rates = Rates.estimate(Counts.total(chain(*counts), len(trusted)), trusted)
        if self.options.word_prior:
            self.weights = prior.fit(learners, self.weights)

    def predict(self, votes: Votes, context: Floats | None) -> Decisions:
        self._check(votes, context)
        lexicon, fitted_context, learners = _INDEXED.pop(votes, (None, None, None))
        if learners is None or lexicon is not self.lexicon or fitted_context is not context:
            learners = self._learners(votes, context)
        return Decisions.joined(learners.map(partial(self._solve, self.rows(votes.annotators))))

    def _solve(self, rows: Ints, learner: Learner) -> Decisions:
        parameters = self._parameters(learner.problem, rows)
        blocks = decide(learner.problem, parameters, self.options.link_preference)
        return self._decisions(learner.problem, parameters, blocks)

    def explain(self, votes: Votes, context: Floats | None) -> Explanation:
        self._check(votes, context)
        rows, preference = self.rows(votes.annotators), self.options.link_preference
        parts, blocks = [], []
        for problem in spread(partial(self._problem, votes, context), divide(votes)):
            parameters = self._parameters(problem, rows)
            own = list(decide(problem, parameters, preference))
            parts.append(self._decisions(problem, parameters, own))
            blocks += own
        return Explanation(
            votes, Decisions.joined(parts), Terms(votes, blocks, preference), MEANING
        )

    def _check(self, votes: Votes, context: Floats | None) -> None:
        if self.annotators and len(votes.mention):
            check_width(len(self.centre), 0 if context is None else context.shape[1])

    def _learners(self, votes: Votes, context: Floats | None) -> Shards[Learner]:
        return Shards(lambda own: self.learner(self._problem(votes, context, own)), divide(votes))

    def _problem(self, votes: Votes, context: Floats | None, topics: tuple[int, int]) -> Problem:
        first, last = votes.topic_starts[list(topics)]
        centre = self.centre
        centred = context[first:last] - centre if context is not None and len(centre) else None
        return Problem(votes.of_topics(*topics), self.lexicon, centred, version=self.version)

    def _parameters(self, problem: Problem, rows: Ints) -> Parameters:
        return Parameters(self.rates.of(rows), problem.ranking.probabilities(self.weights))

    def _decisions(
        self, problem: Problem, parameters: Parameters, blocks: Iterable[Decided]
    ) -> Decisions:
        assignments, tallies = zip(*((own.assignment, Tally(own)) for own in blocks), strict=True)
        whole, new = Assignment.joined(assignments), parameters.prior.new
        agreeing, cast = np.concatenate([(own.agreeing, own.cast) for own in tallies], axis=1)
        words = np.where(whole.joins, 1 - new, new)
        share = agreeing_share(agreeing, cast, words, whole, problem.settled)
        return Decisions(whole.label, whole.target, share * problem.voted)

    def vote_weights(self, votes: Votes, context: Floats | None) -> VoteWeights:
        rows = self.rows(votes.annotators)[votes.annotator]
        return VoteWeights(
            vote_weights(self.rates)[rows, (votes.label != DN).astype(int)],
            "A weight says how telling such an answer is from this annotator; the crowd's mean "
            "is 1. The heaviest answer can lose: the words and later links count too, and plain "
            "clusters are no vote against a class that they cannot express.",
        )

    def _figures(self) -> dict[str, Floats]:
        old, new = self.rates.confusion[:, OLD], self.rates.confusion[:, NEW]
        return {
            "reliability": self.rates.reliability(),
            "hit": old[:, OLD],
            "miss": old[:, NEW],
            "mislink": old[:, ASTRAY],
            "invent": new[:, OLD],
        }

    def to_arrays(self) -> Arrays:
        lexicon = np.frombuffer(json.dumps(asdict(self.lexicon)).encode(), dtype=np.uint8)
        return vars(self.rates) | {
            "weights": self.weights,
            "centre": self.centre,
            "lexicon": lexicon,
        }

    def from_arrays(self, arrays: Arrays) -> None:
        self.rates = Rates(**{field.name: arrays[field.name] for field in fields(Rates)})
        self.weights, self.centre = arrays["weights"], arrays["centre"]
        self.lexicon = Lexicon(**json.loads(arrays["lexicon"].tobytes()))


def _expect(rates: Rates, weights: Floats, learner: Learner) -> list[Counts]:
    choices = learner.problem.ranking.probabilities(weights)
    return learner.count(learner.posteriors(Parameters(rates, choices), rounds=2))
