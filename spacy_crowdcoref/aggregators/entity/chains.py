"""Each annotator's own chains, by which annotators can be judged before any model is fitted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..answers import DO
from ..ragged import find, group_by, roots, sums
from ..votes import NO_TARGET, Bools, Floats, Ints, Votes
from .constants import AIMLESS_BELOW, LEAST_REPEATED_WORDS
from .problem import Problem


class OwnChains:
    """A chain is named by its first mention, and is the same in either style of annotation."""

    def __init__(self, votes: Votes) -> None:
        self.votes = votes
        self._keys = votes.mention * len(votes.annotators) + votes.annotator
        topic = votes.topic_of_mention()[votes.mention]
        example, self.annotation = group_by(topic * len(votes.annotators) + votes.annotator)
        # By annotation.
        self.topic, self.annotator = topic[example], votes.annotator[example]
        # By vote, as is `annotation`.
        self.joins = (votes.label == DO) & (votes.target >= 0)
        first = np.arange(len(self._keys))
        links = np.flatnonzero(self.joins)
        earlier, answered = self.vote_on(links, votes.target[links])
        first[links[answered]] = earlier[answered]
        self.chain = np.where(self.joins, votes.target, votes.mention)[roots(first)]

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


def ignore_the_words(tests: Sequence["WordTest"], annotators: int) -> Bools:
    """Equation 18: whose chains have next to nothing to do with the words, while those of another
    on the same topics do. That is so of one who links at random, or everything, or nothing."""

    def best_of_topic(test: WordTest) -> Ints:
        order = np.lexsort(((error - sense)[test.annotator], test.topic))
        return order[np.searchsorted(test.topic, test.topic)]

    sense, error = _word_sense(_total(tests, annotators))
    bests = [test._replace(counts=test.counts[best_of_topic(test)]) for test in tests]
    return _is_far_below(sense, error, *_word_sense(_total(bests, annotators)))


def aimless_and_alone(tests: Sequence["WordTest"], annotators: int) -> Ints:
    """By annotator: the topics that nobody else did, if their chains clearly follow the words far
    less than the whole crowd's. No vote can show such a person up."""
    counts, alone = _total(tests, annotators), np.zeros(annotators, dtype=np.int64)
    for test in tests:
        np.add.at(alone, test.annotator, np.bincount(test.topic)[test.topic] == 1)
    crowd, crowd_error = _word_sense(counts.sum(axis=0, keepdims=True))
    can_tell = (crowd > crowd_error) & (counts[:, 0, 1] >= LEAST_REPEATED_WORDS)
    is_aimless = _is_far_below(*_word_sense(counts), crowd, crowd_error)
    return np.asarray(alone * (can_tell & is_aimless))


def _is_far_below(sense: Floats, error: Floats, other: Floats, other_error: Floats) -> Bools:
    is_significant = other - sense > np.hypot(error, other_error)
    return np.asarray(is_significant & (sense < AIMLESS_BELOW * other))


def _total(tests: Sequence["WordTest"], annotators: int) -> Floats:
    counts = np.zeros((annotators, 2, 2))
    for test in tests:
        np.add.at(counts, test.annotator, test.counts)
    return counts


class WordTest(NamedTuple):
    """A row for each annotation, sorted by topic."""

    topic: Ints
    annotator: Ints
    # (rows, 2, 2) for two mentions that end in the same word, and for two neighbours that do not:
    # how often they were joined, and how often both were answered.
    counts: Floats


def word_test(chains: OwnChains, problem: Problem) -> WordTest:
    votes, word = chains.votes, problem.words.last_word
    order = np.argsort(word, kind="stable")
    repeats = np.flatnonzero(np.diff(word[order]) == 0)
    namesake = np.full(problem.count, NO_TARGET)
    namesake[order[repeats + 1]] = order[repeats]
    differs = (problem.position > 0) & (word != np.roll(word, 1))
    neighbour = np.where(differs, np.arange(problem.count) - 1, NO_TARGET)

    def tally(earlier: Ints) -> list[Floats]:
        vote = np.flatnonzero(earlier[votes.mention] != NO_TARGET)
        other, answered = chains.vote_on(vote, earlier[votes.mention[vote]])
        joined = answered & (chains.chain[other] == chains.chain[vote])
        return [sums(chains.annotation[vote], n, len(chains.topic)) for n in (joined, answered)]

    counts = np.array([tally(namesake), tally(neighbour)]).transpose(2, 0, 1)
    return WordTest(chains.topic, chains.annotator, counts)


def _word_sense(counts: Floats) -> tuple[Floats, Floats]:
    """How much more often equal words are joined than others, and two standard errors of that."""
    trials = counts[..., 1] + 1
    rate = (counts[..., 0] + 0.5) / trials
    return rate[:, 0] - rate[:, 1], 2 * np.sqrt((rate * (1 - rate) / trials).sum(axis=1))
