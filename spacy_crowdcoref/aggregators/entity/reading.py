"""How much a resolver's reading counts: as much as it helps to predict people's answers."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..ragged import sums
from ..votes import Bools, Floats, Ints
from .constants import (
    FULL_READING,
    READING_ANSWERS,
    READING_LINKS,
    READING_STEPS,
    TYPICAL_READING,
    USELESS_READING,
)
from .evidence import NEW
from .posterior import Posterior

Credit = TypeVar("Credit", float, Floats)


class Forecasts(NamedTuple):
    """For each vote on a mention that was read, the probability that was given to its answer."""

    vote: Ints
    annotator: Ints
    mention: Ints
    by_words: Floats
    by_reading: Floats
    # By one who links to any earlier mention alike.
    by_chance: Floats
    # The reading's probability of "new", and whether that was the answer.
    read_new: Floats
    is_new: Bools
    # A mention's votes count as one, and answers to questions, chosen for being hard, as none.
    weight: Floats
    saw_suggestions: Bools

    @classmethod
    def of(cls, posterior: Posterior, independence: Floats, saw_suggestions: Bools) -> "Forecasts":
        """The last two arguments are by vote."""
        block, rows = posterior.block, posterior.block.evidence
        mention, is_new = rows.mention + block.mentions.start, rows.kind == NEW
        words_new, read_new = posterior.parameters.prior.new[mention], block.readings.new[mention]
        by_words = np.where(is_new, words_new, posterior.of_rows(posterior.word_prior))
        by_reading = np.where(is_new, read_new, posterior.of_rows(posterior.read))
        wanted = rows.is_vote & block.readings.is_read[mention] & (is_new | rows.is_link)
        weight = independence[rows.vote] * (wanted & ~rows.is_question)
        weight /= np.maximum(sums(rows.mention, weight, block.count), 1)[rows.mention]
        columns: tuple[NDArray[Any], ...] = (
            rows.vote,
            rows.annotator,
            mention,
            by_words,
            by_reading,
            posterior.blind_link,
            read_new,
            is_new,
            weight,
            saw_suggestions[rows.vote],
        )
        return cls._make(column[wanted] for column in columns)

    @classmethod
    def joined(cls, parts: Iterable["Forecasts"]) -> "Forecasts":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def for_each_person(self, annotation: Ints) -> "Forecasts":
        """Equation 15: one who gives fewer links than the reading expects is taken to miss some.

        The words are fitted to these people, so a lazy one would otherwise discredit the reading.
        Chance, too, links as often as the person does.
        """
        expected, given = (np.bincount(annotation, n) for n in (1 - self.read_new, ~self.is_new))
        miss = (np.maximum(expected - given, 0) / (expected + READING_LINKS))[annotation]
        links = ((given + 0.5) / (np.bincount(annotation) + 1))[annotation]
        return self._replace(
            by_reading=(1 - miss) * self.by_reading + miss * self.is_new,
            by_chance=np.where(self.is_new, 1 - links, links * self.by_chance),
        )

    def carelessness(self, annotators: int) -> Floats:
        """Equation 16: the share of each annotator's answers that chance predicts best.

        Nothing can predict those, so they are not held against the reading.
        """
        weight = self.weight * ~self.saw_suggestions
        total = sums(self.annotator, weight, annotators) + READING_ANSWERS
        share, careless = 0.5, np.full(annotators, 0.5)
        for _ in range(READING_STEPS):
            read, words = self._credit(weight, share, self._chance(careless))
            share = _shrunk(read.sum(), words.sum(), TYPICAL_READING)
            careless = sums(self.annotator, weight - read - words, annotators) / total
        return careless

    def shares(self, group: Ints, groups: int, expected: float, careless: Floats) -> Floats:
        """For each group of votes, the reading's share in the best mixture of it and the words."""
        chance = self._chance(careless)

        def fitted(weight: Floats) -> Floats:
            share = np.full(groups, 0.5)
            for _ in range(READING_STEPS):
                read, words = self._credit(weight, share[group], chance)
                share = _shrunk(sums(group, read, groups), sums(group, words, groups), expected)
            return share

        unaided = fitted(self.weight * ~self.saw_suggestions)
        # People copy what they are shown, so they can lower the share and never raise it.
        return np.minimum(unaided, fitted(self.weight)) if self.saw_suggestions.any() else unaided

    def _chance(self, careless: Floats) -> Floats:
        return np.asarray((careless / (1 - careless))[self.annotator] * self.by_chance)

    def _credit(
        self, weight: Floats, share: float | Floats, chance: Floats
    ) -> tuple[Floats, Floats]:
        """The parts of each vote's weight that the reading and the words explain."""
        read, words = share * self.by_reading, (1 - share) * self.by_words
        scale = weight / (read + words + chance)
        return read * scale, words * scale


def _shrunk(read: Credit, words: Credit, expected: float) -> Credit:
    return (read + READING_ANSWERS * expected) / (read + words + READING_ANSWERS)


def weight_of(share: Floats) -> Floats:
    """Equation 17: the reading's weight, from 0 to 1."""
    return np.asarray(((share - USELESS_READING) / (FULL_READING - USELESS_READING)).clip(0, 1))
