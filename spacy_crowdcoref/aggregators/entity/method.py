"""Fitting by EM, and applying."""

import json
from dataclasses import asdict, fields
from functools import partial
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from ...runtime.progress import track
from ...runtime.threads import spread
from ..answers import DN
from ..base import Aggregator, Arrays, VoteWeights, check_width
from ..decisions import Decisions
from ..votes import Floats, Votes
from . import prior
from .confidence import vote_weights
from .evidence import NEW, OLD
from .features import FEATURES
from .inference import Learner, solve
from .options import EntityOptions
from .problem import Problem, pose
from .rates import ASTRAY, Counts, Rates
from .words import Lexicon

# Fitting leaves its problems for predicting on the same votes, with what they were posed from.
# They are no part of the model, and go when the votes go.
_POSED = WeakKeyDictionary[Votes, tuple[Lexicon, Floats | None, list[Problem]]]()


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
        problems = pose(votes, self.lexicon, context, self.centre)
        learners = list(map(Learner, problems))
        rates, weights = Rates.typical(annotators), np.zeros_like(self.weights)
        for _ in track(range(self.options.iterations), "Fitting", "iterations"):
            expect = partial(Learner.expect, rates=rates, weights=weights)
            counts, choices = zip(*spread(expect, learners), strict=True)
            rates = Rates.estimate(Counts.total(chain(*counts), annotators), votes.trusted)
            if self.options.word_prior:
                weights = prior.fit(choices, weights)
        self.rates, self.weights = rates, weights
        _POSED[votes] = (self.lexicon, context, problems)

    def predict(self, votes: Votes, context: Floats | None) -> Decisions:
        width = 0 if context is None else context.shape[1]
        if self.annotators:
            check_width(len(self.centre), width)
        lexicon, fitted_context, problems = _POSED.pop(votes, (None, None, []))
        if lexicon is not self.lexicon or fitted_context is not context:
            problems = pose(votes, self.lexicon, context, self.centre)
        rates, preference = self.rates.of(self.rows(votes.annotators)), self.options.link_preference
        parts = spread(lambda problem: solve(problem, rates, self.weights, preference), problems)
        return Decisions.joined(parts)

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
