"""A batch of topics as sparse arrays, one row per vote. This is all that a method ever sees."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.alignment import align
from ..data.fields import Mention
from ..data.records import Topic
from ..progress import track
from .answers import answers_of

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

NO_TARGET = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Text:
    """The part of a topic that is neither labels nor gold."""

    id: str
    tokens: Sequence[str]
    spaces: Sequence[bool] | None
    sentence_starts: Sequence[int]
    document_starts: Sequence[int]
    mentions: Sequence[Mention]


@dataclass(frozen=True)
class Votes:
    """Mentions are numbered through the batch, and votes are sorted by mention.

    A target is an antecedent's number, `NO_TARGET`, or below that a code for several antecedents.
    A DO vote's single antecedent is always an earlier mention.
    """

    texts: Sequence[Text]
    topic_starts: Ints  # (topics + 1,) each topic's first mention
    support: Floats  # (mentions,) the share of annotators who accept the span
    annotators: Sequence[str]
    trusted: Bools  # (annotators,)
    splits: Sequence[tuple[int, ...]]
    mention: Ints  # (votes,)
    annotator: Ints  # (votes,)
    label: Ints  # (votes,)
    target: Ints  # (votes,)
    from_cluster: Bools  # (votes,)

    @property
    def mention_count(self) -> int:
        return int(self.topic_starts[-1])

    def antecedents(self, target: int) -> tuple[int, ...]:
        if target < NO_TARGET:
            return self.splits[NO_TARGET - 1 - target]
        return () if target == NO_TARGET else (target,)

    def topic_of_mention(self) -> Ints:
        return np.repeat(np.arange(len(self.texts)), np.diff(self.topic_starts))

    def per_mention(self) -> Ints:
        return np.bincount(self.mention, minlength=self.mention_count)

    def per_annotator(self) -> Ints:
        return np.bincount(self.annotator, minlength=len(self.annotators))


def collect(topics: Iterable[Topic], trusted: Collection[str] = ()) -> Votes:
    texts, starts = [], [0]
    support: list[float] = []
    annotators: dict[str, int] = {}
    splits: dict[tuple[int, ...], int] = {}
    blocks = [np.zeros((0, 5), dtype=np.int64)]
    for topic in track(topics, "Collecting votes", "topics"):
        alignment = align(topic, trusted)
        offset = starts[-1]
        rows: list[int] = []
        for annotation in topic.annotations:
            answers = answers_of(annotation, alignment.index)
            if not answers:
                continue
            annotator = annotators.setdefault(annotation.annotator, len(annotators))
            for mention, (label, antecedents, from_cluster) in answers.items():
                if len(antecedents) > 1:
                    members = tuple(offset + antecedent for antecedent in antecedents)
                    target = NO_TARGET - 1 - splits.setdefault(members, len(splits))
                else:
                    target = offset + antecedents[0] if antecedents else NO_TARGET
                rows += (offset + mention, annotator, label, target, from_cluster)
        blocks.append(np.array(rows, dtype=np.int64).reshape(-1, 5))
        texts.append(_text(topic, alignment.mentions))
        starts.append(offset + len(alignment.mentions))
        support += alignment.support

    # Everything is renumbered by content, so that not even the rounding of a sum depends on the
    # annotations' order or the annotators' names.
    mention, annotator_of, label_of, target_of, clustered = np.concatenate(blocks).T
    ordered_splits = sorted(splits)
    split_rank = np.argsort([splits[members] for members in ordered_splits])
    is_split = target_of < NO_TARGET
    target_of[is_split] = NO_TARGET - 1 - split_rank[NO_TARGET - 1 - target_of[is_split]]
    by_content = _by_content(annotator_of, mention, label_of, target_of, clustered)
    annotator_of = np.argsort(by_content)[annotator_of]
    arrival = list(annotators)
    names = [arrival[index] for index in by_content]
    order = np.lexsort((annotator_of, mention))
    return Votes(
        texts=texts,
        topic_starts=np.array(starts, dtype=np.int64),
        support=np.array(support, dtype=np.float64),
        annotators=names,
        trusted=np.array([name in trusted for name in names], dtype=bool),
        splits=ordered_splits,
        mention=mention[order],
        annotator=annotator_of[order],
        label=label_of[order],
        target=target_of[order],
        from_cluster=clustered[order].astype(bool),
    )


def _by_content(annotator: Ints, *columns: Ints) -> Ints:
    """The annotators, ordered by a hash of all their votes."""
    hashes = np.zeros(len(annotator), dtype=np.uint64)
    for column in columns:
        hashes = (hashes + column.astype(np.uint64) + np.uint64(1)) * _GOLDEN_RATIO
        hashes ^= hashes >> np.uint64(32)
    totals = np.zeros(annotator.max(initial=-1) + 1, dtype=np.uint64)
    np.add.at(totals, annotator, hashes)
    return np.argsort(totals, kind="stable")


def _text(topic: Topic, mentions: Sequence[Mention]) -> Text:
    document_starts = sorted({0, *(document.start for document in topic.documents)})
    return Text(
        topic.id, topic.tokens, topic.spaces, topic.sentence_starts, document_starts, mentions
    )
