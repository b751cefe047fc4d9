"""Each annotator's own chains, by which annotators can be judged before any model is fitted."""

import numpy as np

from ..answers import DO
from ..ragged import find, sums
from ..votes import NO_TARGET, Bools, Floats, Ints, Votes
from .constants import BLIND_BELOW, LEAST_SIGHT
from .problem import Problem


class OwnChains:
    """A chain is named by its first mention, and is the same in either style of annotation."""

    def __init__(self, votes: Votes) -> None:
        self.votes = votes
        self._keys = votes.mention * len(votes.annotators) + votes.annotator
        # By vote.
        self.joins = (votes.label == DO) & (votes.target >= 0)
        first = np.arange(len(self._keys))
        links = np.flatnonzero(self.joins)
        earlier, answered = self.vote_on(links, votes.target[links])
        first[links[answered]] = earlier[answered]
        while not np.array_equal(first, further := first[first]):
            first = further
        self.chain = np.where(self.joins, votes.target, votes.mention)[first]

    def vote_on(self, vote: Ints, mention: Ints) -> tuple[Ints, Bools]:
        """The vote that each vote's annotator gave another mention, and whether there is one."""
        return find(self._keys, mention * len(self.votes.annotators) + self.votes.annotator[vote])

    def nearest(self) -> Ints:
        """For each vote, the nearest earlier mention of its chain, or NO_TARGET."""
        votes, nearest = self.votes, np.where(self.joins, self.votes.target, NO_TARGET)
        links = np.flatnonzero(self.joins & ~votes.from_cluster)
        chain = votes.annotator[links] * votes.mention_count + self.chain[links]
        order = np.argsort(chain, kind="stable")
        follows = np.flatnonzero(np.diff(chain[order]) == 0)
        later, earlier = links[order[follows + 1]], links[order[follows]]
        nearest[later] = np.maximum(nearest[later], votes.mention[earlier])
        return nearest


def word_test(chains: OwnChains, problem: Problem) -> Floats:
    """(annotators, 2, 2) how often each annotator joins, and could join, two mentions that end in
    the same word, and two neighbours that do not."""
    votes, word, count = chains.votes, problem.words.last_word, problem.count
    order = np.argsort(word, kind="stable")
    repeats = np.flatnonzero(np.diff(word[order]) == 0)
    namesake = np.full(count, NO_TARGET)
    namesake[order[repeats + 1]] = order[repeats]
    neighbour = np.where(
        (problem.position > 0) & (word != np.roll(word, 1)), np.arange(count) - 1, NO_TARGET
    )

    def tally(earlier: Ints) -> list[Floats]:
        vote = np.flatnonzero(earlier[votes.mention] != NO_TARGET)
        other, answered = chains.vote_on(vote, earlier[votes.mention[vote]])
        joined = answered & (chains.chain[other] == chains.chain[vote])
        return [sums(votes.annotator[vote], n, len(votes.annotators)) for n in (joined, answered)]

    return np.array([tally(namesake), tally(neighbour)]).transpose(2, 0, 1)


def ignores_words(counts: Floats) -> Bools:
    """Equation 16: whose chains have next to nothing to do with the words, while another's do.

    That is so of one who links at random, or everything, or nothing. `counts` are `word_test`'s.
    """
    joined, trials = counts[..., 0], counts[..., 1]
    rate = (joined + 0.5) / (trials + 1)
    sight = rate[:, 0] - rate[:, 1]
    error = 2 * np.sqrt((rate * (1 - rate) / (trials + 1)).sum(axis=1))
    best = (sight - error).argmax()
    is_shown = sight[best] - error[best] > LEAST_SIGHT
    is_worse = sight[best] - sight > np.hypot(error, error[best])
    return np.asarray(is_shown & is_worse & (sight < np.minimum(BLIND_BELOW * sight[best], error)))
