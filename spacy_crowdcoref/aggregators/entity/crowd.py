"""What version 2 finds out about the crowd, beside each annotator's rates, and says about it."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from ...errors import show_some, warn
from ...runtime.threads import spread
from ..ragged import group_by, sums
from ..votes import Bools, Floats, Votes
from .chains import OwnChains, ignore_the_words
from .constants import (
    CAREFUL_ERRORS,
    EXACT_COPY,
    LEAST_AGREEMENT,
    LEAST_SHARED_MISTAKES,
    NEAR_COPY,
    PLAIN_COPY_MISTAKES,
)
from .copies import Comparison, Copies, compare
from .problem import Problem
from .rates import Rates


class Screening:
    """The annotators in fitting, judged by their own chains and not by a consensus, which a bad
    group could have captured."""

    def __init__(self, votes: Votes, problems: Sequence[Problem]) -> None:
        self._votes, self._count = votes, len(votes.annotators)
        self._chains = spread(lambda problem: OwnChains(problem.votes), problems)
        parts = list(zip(self._chains, problems, strict=True))
        self._aimless = ignore_the_words(parts, self._count) & ~votes.trusted
        self._comparisons: list[Comparison] = []
        self.copies = Copies.none(self._count)

    def first_weights(self) -> list[Floats]:
        """By problem and vote. Those who ignore the words have no say in the first consensus."""
        return [1.0 * ~self._aimless[chains.votes.annotator] for chains in self._chains]

    def find_copies(self, rates: Rates) -> None:
        strength = rates.telling() * np.append(~self._aimless, True)[:, None]
        self._comparisons = spread(lambda chains: compare(chains, strength), self._chains)
        self.copies = Copies.find(self._comparisons, strength, least=PLAIN_COPY_MISTAKES)
        if len(self.copies.members):
            # Those whom only copies outvote are not wrong, so judge again with these counted once.
            parts = list(zip(self._chains, self.weights(), strict=True))
            again = spread(lambda part: compare(part[0], strength, part[1]), parts)
        else:
            again = self._comparisons
        self.copies |= Copies.find(again, strength, least=LEAST_SHARED_MISTAKES)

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
        self.copies = self.copies.without(np.flatnonzero(cleared))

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

    def weights(self) -> list[Floats]:
        """By problem and vote."""
        pairs = zip(self._chains, self._comparisons, strict=True)
        return [
            self.copies.weights(own.votes, found, np.arange(self._count)) for own, found in pairs
        ]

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
