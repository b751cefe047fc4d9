"""How much a resolver's reading counts: as much as it helps to predict people's answers."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ragged import sums
from ..votes import Bools, Floats, Ints
from .constants import FULL_READING, READING_ANSWERS, READING_LINKS, READING_STEPS, USELESS_READING
from .evidence import NEW
from .posterior import Posterior


class Forecasts(NamedTuple):
    """For each vote on a mention that was read, the probability that was given to its answer."""

    vote: Ints
    mention: Ints
    by_words: Floats
    by_reading: Floats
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
            mention,
            by_words,
            by_reading,
            read_new,
            is_new,
            weight,
        )
        columns += (saw_suggestions[rows.vote],)
        return cls._make(column[wanted] for column in columns)

    @classmethod
    def joined(cls, parts: Iterable["Forecasts"]) -> "Forecasts":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def allowing_for_misses(self, annotation: Ints) -> "Forecasts":
        """Equation 15: one who gives fewer links than the reading expects is taken to miss some.

        The words are fitted to these people, so a lazy one would otherwise discredit the reading.
        """
        expected, given = (np.bincount(annotation, n) for n in (1 - self.read_new, ~self.is_new))
        miss = (np.maximum(expected - given, 0) / (expected + READING_LINKS))[annotation]
        return self._replace(by_reading=(1 - miss) * self.by_reading + miss * self.is_new)

    def shares(self, group: Ints, groups: int, expected: float) -> Floats:
        """For each group of votes, the reading's share in the best mixture of it and the words."""
        share = self._fitted(self.weight * ~self.saw_suggestions, group, groups, expected)
        if self.saw_suggestions.any():
            # People copy what they are shown, so they can lower the share and never raise it.
            share = np.minimum(share, self._fitted(self.weight, group, groups, expected))
        return share

    def _fitted(self, weight: Floats, group: Ints, groups: int, expected: float) -> Floats:
        """Equation 16, which shrinks each share towards the one that is `expected`."""
        share, total = np.full(groups, 0.5), sums(group, weight, groups) + READING_ANSWERS
        for _ in range(READING_STEPS):
            read = share[group] * self.by_reading
            credit = read / (read + (1 - share[group]) * self.by_words)
            share = (sums(group, credit * weight, groups) + READING_ANSWERS * expected) / total
        return share


def weight_of(share: Floats) -> Floats:
    """Equation 17: the reading's weight, from 0 to 1."""
    return np.asarray(((share - USELESS_READING) / (FULL_READING - USELESS_READING)).clip(0, 1))
