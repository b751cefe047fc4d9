"""Fitting by EM, and applying."""

import json
from dataclasses import asdict, fields

import numpy as np

from ...progress import track
from ..base import Aggregator, Arrays, check_width
from ..decisions import Decisions
from ..options import EntityOptions
from ..votes import Floats, Ints, Votes
from .confidence import confidence
from .evidence import NEW, OLD
from .features import FEATURES
from .inference import Solver
from .problem import Problem
from .rates import ASTRAY, Rates
from .words import Lexicon

# While fitting, each iteration starts from the last one's entities and needs few rounds.
_ROUNDS_PER_ITERATION = 2
# Entities are stable after about five rounds. In a topic of tens of thousands of mentions, some
# close decisions can still be moving at this limit, and then stand as they are.
_MOST_ROUNDS = 100


class Entity(Aggregator[EntityOptions]):
    takes_context = True
    takes_trusted = True

    def __init__(self, options: EntityOptions) -> None:
        super().__init__(options)
        self.lexicon = Lexicon()
        self.rates = Rates.typical(0)
        self.weights: Floats = np.zeros(FEATURES)
        # The mean of the mention vectors in training; empty without an encoder.
        self.centre: Floats = np.zeros(0, dtype=np.float32)

    def _fit(self, votes: Votes, context: Floats | None, seed: int) -> None:
        """Nothing is random, so the seed is not used."""
        annotators = len(votes.annotators)
        self.lexicon = Lexicon.count(votes.texts)
        self.centre = np.zeros(0, dtype=np.float32) if context is None else context.mean(axis=0)
        problem = self._problem(votes, np.arange(annotators), context)
        solver = Solver(problem, link_preference=1)
        rates, weights = Rates.typical(annotators), np.zeros_like(self.weights)
        for _ in track(range(self.options.iterations), "Fitting", "iterations"):
            prior = problem.ranking.probabilities(weights)
            posterior, _chosen = solver.settle(rates, prior, _ROUNDS_PER_ITERATION)
            rates = Rates.estimate(posterior.annotator_counts(annotators), votes.trusted)
            if self.options.word_prior:
                weights = problem.ranking.fit(posterior.choice_counts(), weights)
        self.rates, self.weights = rates, weights

    def predict(self, votes: Votes, context: Floats | None) -> Decisions:
        width = 0 if context is None else context.shape[1]
        if self.annotators:
            check_width(len(self.centre), width)
        problem = self._problem(votes, self.rows(votes.annotators), context)
        solver = Solver(problem, self.options.link_preference)
        prior = problem.ranking.probabilities(self.weights)
        posterior, chosen = solver.settle(self.rates, prior, _MOST_ROUNDS)
        reading = solver.reading.without_dangling_links()
        sureness = confidence(posterior, chosen, reading, self.rates, prior)
        return Decisions(reading.label, reading.target, sureness)

    def _problem(self, votes: Votes, rows: Ints, context: Floats | None) -> Problem:
        centred = context - self.centre if context is not None and len(self.centre) else None
        return Problem(votes, rows, self.lexicon, centred)

    def _figures(self) -> dict[str, Floats]:
        old, new = self.rates.confusion[:, OLD], self.rates.confusion[:, NEW]
        return {
            "reliability": (old[:, OLD] + new[:, NEW]) / 2,
            "hit": old[:, OLD],
            "miss": old[:, NEW],
            "mislink": old[:, ASTRAY],
            "invent": new[:, OLD],
        }

    def to_arrays(self) -> Arrays:
        lexicon = np.frombuffer(json.dumps(asdict(self.lexicon)).encode(), dtype=np.uint8)
        return {
            **vars(self.rates),
            "weights": self.weights,
            "centre": self.centre,
            "lexicon": lexicon,
        }

    def from_arrays(self, arrays: Arrays) -> None:
        self.rates = Rates(**{field.name: arrays[field.name] for field in fields(Rates)})
        self.weights, self.centre = arrays["weights"], arrays["centre"]
        self.lexicon = Lexicon(**json.loads(arrays["lexicon"].tobytes()))
