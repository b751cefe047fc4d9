"""A plain table of one vote a row, as people make it in a spreadsheet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..data.fields import DN, DO, Mention, as_mention
from ..data.limits import TABLE_TOKENS, check_size
from ..data.records import Annotation, Topic
from ..data.source import NAMES, source_of
from ..data.views import has_chains
from ..errors import CrowdCorefError, at, show
from .common import tables
from .common.format import Format, Input
from .common.losses import Losses, count_details
from .common.votes import REJECTED, Reference, Vote, to_topic

# Each column's names, the usual one first. The first that a table has is the one that counts.
_COLUMNS = {
    "topic": ("topic", "topic_id", "document", "document_id", "doc", "doc_id"),
    "annotator": ("annotator", "annotator_id", "worker", "worker_id", "rater", "coder", "user"),
    "start": ("start", "mention_start", "token_start"),
    "end": ("end", "mention_end"),
    "mention": ("mention_id", "mention", "markable", "markable_id"),
    "text": ("text", "mention_text"),
    "label": ("label", "class", "annotation"),
    "antecedent": ("antecedent", "antecedents", "antecedent_id"),
    "antecedent_start": ("antecedent_start",),
    "antecedent_end": ("antecedent_end",),
    "cluster": ("cluster", "cluster_id", "entity", "entity_id", "chain", "chain_id"),
    "confidence": ("confidence",),
}
_ANSWERS = {"label", "antecedent", "antecedent_start", "cluster"}
_EXPECTED = "'start' and 'end', or 'mention'; and 'label', 'antecedent' or 'cluster'"
_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")
_SPAN = re.compile(r"[\[(]?\s*([0-9]{1,9})\s*[-:,]\s*([0-9]{1,9})\s*[\])]?")
_LABEL_WITH_ANTECEDENT = re.compile(r"(\w+)\s*\((.*)\)")


def _columns(header: Sequence[str]) -> dict[str, str]:
    found = {c: [name for name in names if name in header] for c, names in _COLUMNS.items()}
    return {column: names[0] for column, names in found.items() if names}


def _is_header(header: Sequence[str]) -> bool:
    columns = _columns(header).keys()
    return ("mention" in columns or {"start", "end"} <= columns) and bool(_ANSWERS & columns)


def recognise(file: Input) -> bool:
    return tables.find_header(file.start.splitlines(), _is_header) is not None


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    topics: dict[str, list[Vote]] = {}
    columns, sizes, tokens = None, Counter[str](), 0
    for line, cells in tables.rows(file.path, _is_header, _EXPECTED):
        if columns is None:
            with at(f"the header above line {line}"):
                columns = _checked_columns(list(cells), file.losses)
        row = {column: cells[name] for column, name in columns.items()}
        with at(f"line {line}"):
            for column in ("topic", "annotator"):
                if row.get(column) == "":
                    raise CrowdCorefError(f"the {column} is empty; fill it in on every row")
            vote = _vote(line, row)
            if vote is None:
                file.losses["rows without an answer"] += 1
            elif vote.annotator is None and vote.label.upper() == REJECTED:
                file.losses["rejections, which need an annotator column"] += 1
            else:
                name = row.get("topic", file.path.stem)
                topics.setdefault(name, []).append(vote)
                growth = max(_reach(vote) - sizes[name], 0)
                sizes[name] += growth
                tokens += growth
                check_size(tokens, TABLE_TOKENS, "the number of tokens that the offsets imply")
    for name, votes in topics.items():
        yield votes[0].line, to_topic(name, votes, unnamed="topic" not in (columns or ()))


def _reach(vote: Vote) -> int:
    spans = (span for span in (vote.mention, *vote.antecedents) if isinstance(span, tuple))
    return max((end for _, end in spans), default=0)


def _checked_columns(header: list[str], losses: Losses) -> dict[str, str]:
    if not _is_header(header):
        raise CrowdCorefError(f"a stray quote hides a column; it needs {_EXPECTED}")
    columns = _columns(header)
    for name in filter(None, header):
        losses[f"column {show(name)}"] += name not in columns.values()
    return columns


def _vote(line: int, row: tables.Row) -> Vote | None:
    label, named = row.get("label", ""), row.get("antecedent", "")
    if joined := _LABEL_WITH_ANTECEDENT.fullmatch(label):
        label, named = joined[1], joined[2]
    mention: Reference
    antecedents: tuple[Reference, ...]
    if "start" in row and "end" in row:
        mention, antecedents = _span(row["start"], row["end"]), _spans(named)
        if row.get("antecedent_start") or row.get("antecedent_end"):
            antecedents += (_span(row.get("antecedent_start", ""), row.get("antecedent_end", "")),)
    else:
        mention = row["mention"]
        antecedents = tuple(filter(None, map(str.strip, re.split("[,;|+]", named))))
        if not mention:
            raise CrowdCorefError("the mention is empty; fill it in on every row")
    cluster = row.get("cluster", "")
    if not label and antecedents:
        label = DO
    # With only an antecedent column, an empty cell is the way to say "new".
    if not label and not {"label", "cluster"} & row.keys():
        label = DN
    if not label and not cluster:
        return None
    text = row.get("text", row.get("mention", ""))
    confidence = _confidence(row.get("confidence", ""))
    return Vote(line, row.get("annotator"), mention, label, antecedents, cluster, confidence, text)


def _span(start: str, end: str) -> Mention:
    numbers = [_NUMBER.fullmatch(cell) for cell in (start, end)]
    if not all(numbers):
        raise CrowdCorefError(f"start and end must be token numbers, not {show([start, end])}")
    return as_mention([int(number[1]) for number in numbers if number])


def _spans(cell: str) -> tuple[Mention, ...]:
    if _SPAN.sub("", cell).strip(" ,;|+[]"):
        raise CrowdCorefError(f"antecedent {show(cell)} is no span; write it as [start, end]")
    return tuple(_span(*span) for span in _SPAN.findall(cell))


def _confidence(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".")) if cell else None
    except ValueError:
        raise CrowdCorefError(f"confidence must be from 0 to 1, not {show(cell)}") from None


def write(topics: Sequence[Topic], path: Path, losses: Losses, delimiter: str = ",") -> None:
    """The annotations if any topic has some, and else the chains, without an annotator column."""
    crowd = any(topic.annotations for topic in topics)
    named = all(source_of(topic).get("tokens") == NAMES for topic in topics)
    table: list[list[object]] = [
        ["topic", *["annotator"] * crowd, *(["mention"] if named else ["start", "end", "text"])]
    ]
    table[0] += ["label", "antecedent", "cluster", "confidence"]
    for topic in topics:
        losses["sets of gold"] += crowd and has_chains(topic)
        losses["texts, but for their mentions"] += not source_of(topic).get("tokens")
        records: Sequence[Annotation | Topic] = topic.annotations if crowd else [topic]
        count_details(topic, records, losses, holds=["confidences", "rejections of a mention"])
        for record in records:
            who = [record.annotator] if isinstance(record, Annotation) else []
            table += ([topic.id, *who, *row] for row in _rows(record, topic, named))
    # Excel takes a CSV file for UTF-8 only if it has a byte-order mark.
    tables.write_rows(path, table, delimiter, "utf-8-sig" if delimiter == "," else "utf-8")


def _rows(record: Annotation | Topic, topic: Topic, named: bool) -> Iterator[list[object]]:
    clusters = {
        m: number for number, cluster in enumerate(record.clusters or (), 1) for m in cluster
    }
    links = {link.mention: link for link in record.links or ()}
    rejected = set(record.rejected if isinstance(record, Annotation) else ())
    for span in sorted({*clusters, *links, *rejected}):
        link, text = links.get(span), " ".join(topic.tokens[span[0] : span[1]])
        # In brackets, since a spreadsheet would turn 3-5 into a date.
        antecedents = [
            topic.tokens[s] if named else f"[{s}, {e}]"
            for s, e in (link.antecedents if link else ())
        ]
        yield [
            *([text] if named else [*span, text]),
            link.label if link else REJECTED.lower() * (span in rejected),
            "; ".join(antecedents),
            clusters.get(span),
            link.confidence if link else None,
        ]


CSV = Format(name="csv", recognise=recognise, read=read, write=write, extensions=(".csv",))
TSV = replace(CSV, name="tsv", write=partial(write, delimiter="\t"), extensions=(".tsv",))
