"""Answers judged against a reference, which is gold or the consensus.

Answers are judged by entity: two links to different mentions of one entity are the same answer.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..aggregators.answers import DN, DO, NR, PR
from ..aggregators.ragged import find
from ..aggregators.votes import NO_TARGET, Bools, Floats, Ints, Votes
from ..data.fields import LABELS, Mention
from ..data.records import Topic, labelled
from ..data.views import clusters_of

UNKNOWN = -1


@dataclass(frozen=True)
class Answers:
    """Sorted by mention, then annotator. Targets are coded as in `Votes`."""

    mention: Ints
    annotator: Ints
    label: Ints
    target: Ints
    splits: Sequence[tuple[int, ...]]

    def antecedents(self, target: int) -> tuple[int, ...]:
        if target < NO_TARGET:
            return self.splits[NO_TARGET - 1 - target]
        return () if target == NO_TARGET else (target,)


def votes_as_answers(votes: Votes) -> Answers:
    return Answers(votes.mention, votes.annotator, votes.label, votes.target, votes.splits)


@dataclass(frozen=True)
class Reference(Answers):
    """One answer for each mention. A DO points to the previous mention of its entity.

    Gold may be partial, and then some labels and entities are `UNKNOWN`.
    """

    # The entity's first mention. An NR or PR mention stands for itself.
    entity: Ints


def reference_of(votes: Votes, records: Iterable[Topic | None]) -> Reference:
    """`records` has gold or a result, or else None, for each of the votes' texts."""
    count = votes.mention_count
    mention, nobody = np.arange(count), np.zeros(count, dtype=np.int64)
    label, target, entity = (np.full(count, value) for value in (UNKNOWN, NO_TARGET, UNKNOWN))
    splits: list[tuple[int, ...]] = []
    for text, start, record in zip(votes.texts, votes.topic_starts[:-1], records, strict=True):
        if record is None:
            continue
        number = {span: place for place, span in enumerate(text.mentions, int(start))}
        for cluster in clusters_of(record):
            if chain := _numbered(cluster, number):
                entity[chain], label[chain], target[chain[1:]] = chain[0], DO, chain[:-1]
                label[chain[0]] = DN
        for link in record.links or ():
            place, antecedents = number.get(link.mention), _numbered(link.antecedents, number)
            if place is None or label[place] == DO:
                continue
            given = LABELS.index(link.label)
            entity[place] = place
            if given in (NR, PR) or len(antecedents) > 1:
                label[place], target[place] = given, _target(antecedents, splits)
            else:
                label[place] = DN
        label[_numbered(number.keys() - set(labelled(record)), number)] = UNKNOWN
    return Reference(mention, nobody, label, target, splits, entity)


def _numbered(spans: Iterable[Mention], number: Mapping[Mention, int]) -> list[int]:
    return [number[span] for span in spans if span in number]


def _target(antecedents: Sequence[int], splits: list[tuple[int, ...]]) -> int:
    if len(antecedents) < 2:
        return antecedents[0] if antecedents else NO_TARGET
    splits.append(tuple(antecedents))
    return NO_TARGET - len(splits)


@dataclass(frozen=True)
class Verdicts:
    """For each answer. `true` is `UNKNOWN` where the reference cannot judge it."""

    given: Ints
    true: Ints
    right: Bools

    @property
    def judged(self) -> Bools:
        return np.asarray(self.true != UNKNOWN)


def judge(answers: Answers, reference: Reference) -> Verdicts:
    """A DO is right if it names the right entities, and any other answer if its class is right."""
    given, target, is_lost = _on_known_mentions(answers, reference)
    mention, entity = answers.mention, reference.entity
    true = np.where(is_lost, UNKNOWN, reference.label[mention])
    joins = (target >= 0) & (entity[np.maximum(target, 0)] == entity[mention])
    right = (given == true) & ((true != DO) | joins)
    for row in np.flatnonzero((given == DO) & (true == DO) & (target < NO_TARGET)):
        named = answers.antecedents(target[row])
        wanted = reference.antecedents(reference.target[mention[row]])
        right[row] = set(entity[list(named)]) == set(entity[list(wanted)])
    return Verdicts(given, true, right)


def _on_known_mentions(answers: Answers, reference: Reference) -> tuple[Ints, Ints, Bools]:
    """Labels and targets, with each link followed back past mentions that the reference lacks.

    A chain that starts among those makes the mention new. One that breaks off there is lost.
    """
    label, target = answers.label.copy(), answers.target.copy()
    is_lost = np.zeros(len(label), dtype=bool)
    joins = (label == DO) & (target >= 0)
    width = answers.annotator.max(initial=0) + 1
    keys = answers.mention * width + answers.annotator
    rows = np.flatnonzero(joins & (reference.label[answers.mention] != UNKNOWN))
    while len(rows := rows[reference.entity[target[rows]] == UNKNOWN]):
        previous, found = find(keys, target[rows] * width + answers.annotator[rows])
        is_lost[rows[~found]] = True
        goes_on = found & joins[previous]
        label[rows[~goes_on]] = DN
        target[rows] = np.where(goes_on, answers.target[previous], NO_TARGET)
        rows = rows[goes_on]
    return label, target, is_lost


def shares(group: Ints, hits: Bools, among: Bools, groups: int) -> Floats:
    """In each group, the share of hits among some rows. NaN where it has no such rows."""
    with np.errstate(invalid="ignore"):
        counts = np.bincount(group[among], minlength=groups)
        return np.asarray(np.bincount(group[among & hits], minlength=groups) / counts)
