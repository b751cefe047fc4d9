"""What the exports of annotation tools share: pairwise relations, and one answer per row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...data.fields import Cluster, Mention
from ...data.merging import Copy, as_annotation, merge
from ...data.records import Topic
from ...data.views import Partition, has_chains
from ...errors import CrowdCorefError, show, show_some
from .losses import REPEATED_ANSWERS, Losses

_COREFERENCE = re.compile("coref|co-ref|same|ident|anaph|antecedent|refer", re.IGNORECASE)


class Relation(NamedTuple):
    one: Mention
    other: Mention
    labels: Sequence[str]


def coreference_labels(labels: Iterable[str]) -> set[str]:
    """Which of a file's relation labels mean coreference: its only one, or those named like it."""
    distinct = set(labels)
    chosen = distinct if len(distinct) < 2 else set(filter(_COREFERENCE.search, distinct))
    if distinct and not chosen:
        raise CrowdCorefError(
            f"the relations are labelled {show_some(sorted(distinct))}; "
            "rename the one that means coreference to 'coref'"
        )
    return chosen


def relations_to_clusters(
    mentions: Iterable[Mention], relations: Iterable[Relation], wanted: set[str], losses: Losses
) -> tuple[Cluster, ...]:
    """Direction does not matter, and A-B with B-C is one cluster."""
    entities, members = Partition[Mention](), set(mentions)
    for one, other, labels in relations:
        if labels and wanted.isdisjoint(labels):
            losses[f"relations labelled {show(labels[0])}"] += 1
        else:
            entities.join(one, other)
            members.update((one, other))
    return tuple(map(tuple, entities.groups(sorted(members))))


def signed(topic: Topic, annotator: str | None) -> Topic:
    """One person's answer, as theirs. If the tool does not say whose it is, the file's name may."""
    if annotator is None:
        return topic
    if len(topic.annotations) == 1:
        own = replace(topic.annotations[0], annotator=annotator)
        return replace(topic, annotations=(own,), clusters=None, links=None)
    if topic.annotations:
        raise CrowdCorefError("one person's answer holds several annotations; keep only theirs")
    return as_annotation(topic, annotator) if has_chains(topic) else topic


def by_topic(answers: Iterable[tuple[int, Topic]], losses: Losses) -> Iterator[tuple[int, Topic]]:
    """Each topic with all its answers. A person's last answer stands."""
    topics: dict[str, dict[str | None, tuple[int, Topic]]] = {}
    for line, topic in answers:
        annotator = topic.annotations[0].annotator if topic.annotations else None
        own = topics.setdefault(topic.id, {})
        losses[REPEATED_ANSWERS] += annotator in own
        own[annotator] = line, topic
    for own in topics.values():
        copies = [Copy(f"line {line}", topic) for line, topic in own.values()]
        yield min(line for line, _ in own.values()), merge(copies)
