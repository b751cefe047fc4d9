"""The CSV of the mention-pair annotation program: ids and labels like `DO(ne12)`, and no text."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from ..data.fields import DN, DO, NR, Mention
from ..data.records import Link, Topic
from ..data.source import NAMES, source_of
from ..data.views import has_chains, links_of
from ..errors import CrowdCorefError, show
from .common import tables
from .common.format import Format, Input
from .common.losses import REPEATED_ANSWERS, Losses, count_details
from .common.votes import Vote, to_topic

_HEADER = ["mention_id", "annotator_id", "gold", "annotation"]
_LABEL = re.compile(r"(\w+)\s*(?:\((.*)\))?")


def _is_header(header: Sequence[str]) -> bool:
    return set(_HEADER) <= set(header)


def recognise(file: Input) -> bool:
    return tables.has_header(file, _is_header)


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    """The whole file is one topic, whose tokens are the mentions' ids."""
    votes: dict[tuple[str | None, str], Vote] = {}
    for line, row in tables.rows(file.path, _is_header, ", ".join(_HEADER)):
        mention, annotator, gold, answer = (row.get(column, "") for column in _HEADER)
        if mention in tables.NOTHING or not (annotator and answer):
            raise CrowdCorefError(f"line {line}: a cell is empty, and only gold may be")
        # Players repeat and contradict themselves, and the last answer stands.
        file.losses[REPEATED_ANSWERS] += (annotator, mention) in votes
        for who, label in ((annotator, answer), (None, gold)):
            if label not in tables.NOTHING and (
                vote := _vote(line, who, mention, label, file.losses)
            ):
                votes[who, mention] = vote
    if votes:
        yield 1, to_topic(file.path.stem, list(votes.values()), unnamed=True)


def _vote(line: int, who: str | None, mention: str, cell: str, losses: Losses) -> Vote | None:
    match = _LABEL.fullmatch(cell)
    if match is None:
        raise CrowdCorefError(f"line {line}: unknown label {show(cell)}; write DN or DO(id)")
    label, names = match[1].upper(), re.findall(r"[^\s,;|+]+", match[2] or "")
    antecedents = tuple(name for name in names if name not in tables.NOTHING)
    if label in (DN, NR):
        return Vote(line, who, mention, label)
    if mention in antecedents or (label == DO and not antecedents):
        losses["links that name no other mention"] += 1
        return None
    return Vote(line, who, mention, label, antecedents)


def write(topics: Sequence[Topic], path: Path, losses: Losses) -> None:
    """A result has no annotators, and is written as the answers of one named `consensus`."""
    table = [_HEADER]
    numbers = count(1)
    for topic in topics:
        answers = {annotation.annotator: links_of(annotation) for annotation in topic.annotations}
        gold = {link.mention: link for link in links_of(topic)}
        if not answers and has_chains(topic):
            answers, gold = {"consensus": links_of(topic)}, {}
        links = [*gold.values(), *(link for own in answers.values() for link in own)]
        spans = sorted({span for link in links for span in (link.mention, *link.antecedents)})
        named = len(topics) == 1 and source_of(topic).get("tokens") == NAMES
        ids = {span: topic.tokens[span[0]] if named else f"ne{next(numbers)}" for span in spans}
        losses["texts, with their spans"] += not named
        count_details(topic, [topic, *topic.annotations], losses, holds=())
        rows = sorted((link.mention, who, link) for who, own in answers.items() for link in own)
        losses["gold labels on unannotated mentions"] += len(gold.keys() - {row[0] for row in rows})
        table += (
            [ids[m], who, _label(gold.get(m), ids), _label(link, ids)] for m, who, link in rows
        )
    tables.write_rows(path, table, ",", "utf-8")


def _label(link: Link | None, ids: dict[Mention, str]) -> str:
    if link is None:
        return ""
    antecedents = ";".join(ids[antecedent] for antecedent in link.antecedents)
    return f"{link.label}({antecedents})" if antecedents else link.label


FORMAT = Format(name="mpa", recognise=recognise, read=read, write=write)
