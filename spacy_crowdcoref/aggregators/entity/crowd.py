"""What version 2 finds out about the crowd, beside each annotator's rates, and says about it."""

from functools import cached_property, partial
from itertools import compress, permutations

import numpy as np

from ...errors import show_some, warn
from ...runtime.shards import Shards
from ..ragged import group_by, sums
from ..votes import Bools, Floats, Votes
from .chains import OwnChains, WordTest, aimless_and_alone, ignore_the_words, word_test
from .constants import (
    CAREFUL_ERRORS,
    EXACT_COPY,
    LEAST_AGREEMENT,
    LEAST_SHARED_MISTAKES,
    NEAR_COPY,
    PLAIN_COPY_MISTAKES,
)
from .copies import Comparison, Copies, compare
from .inference import Learner
from .rates import Rates


class Screened(Learner):
    """A problem, with its share of the screening."""

    # By vote: 1, or less for a vote that is shared with copies.
    independence: Floats
    _comparison: Comparison

    @cached_property
    def _chains(self) -> OwnChains:
        return OwnChains(self.problem.votes)

    def word_test(self) -> WordTest:
        return word_test(self._chains, self.problem)

    def silence(self, annotators: Bools) -> None:
        self.independence = 1.0 * ~annotators[self.problem.votes.annotator]

    def compare(self, strength: Floats) -> Comparison:
        self._comparison = compare(self._chains, strength)
        return self._comparison

    def compare_weighted(self, strength: Floats) -> Comparison:
        return compare(self._chains, strength, self.independence)

    def count_once(self, copies: Copies) -> None:
        votes = self.problem.votes
        self.independence = copies.weights(
            votes, self._comparison, np.arange(len(votes.annotators))
        )


class Screening:
    """The annotators in fitting, judged by their own chains and not by a consensus, which a bad
    group could have captured. Each finding changes the parts' `independence`."""

    def __init__(self, votes: Votes, parts: Shards[Screened]) -> None:
        self._votes, self._parts, self._count = votes, parts, len(votes.annotators)
        tests = parts.map(Screened.word_test)
        self._aimless = ignore_the_words(tests, self._count) & ~votes.trusted
        self._unchecked_topics = aimless_and_alone(tests, self._count) * ~votes.trusted
        self._comparisons: list[Comparison] = []
        self.copies = Copies.none(self._count)
        # Those who ignore the words have no say in the first consensus.
        parts.map(partial(Screened.silence, annotators=self._aimless))

    def find_copies(self, rates: Rates) -> None:
        strength = rates.telling() * np.append(~self._aimless, True)[:, None]
        self._comparisons = again = self._parts.map(partial(Screened.compare, strength=strength))
        plain = Copies.find(self._comparisons, strength, least=PLAIN_COPY_MISTAKES)
        if len(plain.members):
            # Those whom only copies outvote are not wrong, so judge again with these counted once.
            self._count_once(plain)
            again = self._parts.map(partial(Screened.compare_weighted, strength=strength))
        self._count_once(plain | Copies.find(again, strength, least=LEAST_SHARED_MISTAKES))

    def _count_once(self, copies: Copies) -> None:
        self.copies = copies
        self._parts.map(partial(Screened.count_once, copies=copies))

    def clear_the_careful(self, rates: Rates) -> None:
        """Acquit those whose shared answers have an honest explanation.

        A careful pair is outvoted together wherever the crowd shares a mistake, and the crowd is
        wherever that pair outvotes it.
        """
        suspects, errors = self.copies.members, 1 - rates.reliability()[:-1]
        others = np.setdiff1d(np.flatnonzero(~self._votes.trusted), suspects)
        if not len(suspects):
            return
        likeness = self._likeness()
        cleared = (likeness < NEAR_COPY) & ~self._aimless
        if len(others):
            cleared |= errors < CAREFUL_ERRORS * errors[others].min()
            average = np.average(errors[others], weights=self._votes.per_annotator()[others])
            for group in self.copies.without(np.flatnonzero(cleared)).groups():
                is_good_pair = len(group) == 2 and errors[group].max() < average
                cleared[group] |= is_good_pair and likeness[group].min() < EXACT_COPY
        self._count_once(self.copies.without(np.flatnonzero(cleared)))

    def _likeness(self) -> Floats:
        """By annotator: the share of links in common with those whom they are suspected with."""
        whole, pairs = Comparison.joined(self._comparisons), self.copies.pairs
        closest = np.concatenate([part.closest() for part in self._comparisons])
        links, shared = whole.links()

        def share(rows: Bools) -> float:
            return float(shared[rows].sum() / max(links[rows].sum(), 1))

        likeness = np.zeros(self._count)
        for follower in self.copies.followers:
            likeness[follower] = share(closest & (whole.copy == follower))
        for one, other in pairs:
            both = [
                share((whole.source == a) & (whole.copy == b))
                for a, b in permutations((one, other))
            ]
            likeness[[one, other]] = np.maximum(likeness[[one, other]], min(both))
        return likeness

    def warn_of_the_unchecked(self) -> None:
        names = sorted(compress(self._votes.annotators, self._unchecked_topics))
        if names:
            warn(
                f"the chains of {show_some(names)} have next to nothing to do with the words, and "
                f"nobody else annotated {self._unchecked_topics.sum():,} of their topics; "
                "check their work, or add another annotator"
            )

    def warn_if_nobody_agrees(self) -> None:
        whole, names = Comparison.joined(self._comparisons), self._votes.annotators
        first, pair = group_by(whole.source * self._count + whole.copy)
        links, shared = (sums(pair, counts, len(first)) for counts in whole.links())
        is_copy = np.isin([whole.source[first], whole.copy[first]], self.copies.members).all(axis=0)
        judged = (links >= 2 * LEAST_SHARED_MISTAKES) & ~is_copy
        if not judged.any() or (shared >= LEAST_AGREEMENT * links)[judged].any():
            return
        aimless = sorted(names[own] for own in np.flatnonzero(self._aimless).tolist())
        finding = (
            f"the chains of {show_some(aimless)} have next to nothing to do with the words, so the "
            "result follows the others"
            if aimless
            else "the data cannot tell who is right"
        )
        warn(
            f"no two annotators agree on more than a few links, and {finding}; "
            "check their work, or add another annotator"
        )
