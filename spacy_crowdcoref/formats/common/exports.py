"""What the exports of annotation tools share: one person's answer to one task in each row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256

from ...data.merging import Copy, as_annotation, merge
from ...data.records import Topic
from ...data.retokenising import letters
from ...data.views import has_chains
from ...errors import CrowdCorefError, show_some, warn
from .format import Input
from .losses import REPEATED_ANSWERS

# A topic with the line on which it starts.
Row = tuple[int, Topic]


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


def with_distinct_ids(rows: list[Row], file: Input) -> list[Row]:
    """Different texts under one id, such as a document's paragraphs, are told apart by a hash."""
    texts = ["".join(map(letters, topic.tokens)) for _, topic in rows]
    by_id = defaultdict(set)
    for (_, topic), text in zip(rows, texts, strict=True):
        by_id[topic.id].add(text)
    if shared := [name for name, own in by_id.items() if len(own) > 1]:
        warn(f"{file.path}: different texts have the id {show_some(shared)}, and each got a suffix")
    return [
        (line, replace(topic, id=f"{topic.id}#{sha256(text.encode()).hexdigest()[:8]}"))
        if len(by_id[topic.id]) > 1
        else (line, topic)
        for (line, topic), text in zip(rows, texts, strict=True)
    ]


def by_topic(answers: Iterable[Row], file: Input) -> Iterator[Row]:
    """Each topic with all its answers, which come in time order. A person's last answer stands."""
    topics: dict[str, dict[str | None, Row]] = {}
    first_lines: dict[str, int] = {}
    for line, topic in with_distinct_ids(list(answers), file):
        annotator = topic.annotations[0].annotator if topic.annotations else None
        own = topics.setdefault(topic.id, {})
        file.losses[REPEATED_ANSWERS] += annotator in own
        own[annotator] = line, topic
        first_lines[topic.id] = min(line, first_lines.get(topic.id, line))
    for name in sorted(topics, key=first_lines.__getitem__):
        copies = [Copy(f"line {line}", topic) for line, topic in topics[name].values()]
        yield first_lines[name], merge(copies)
