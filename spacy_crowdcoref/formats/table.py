"""A plain table of one vote a row, as people make it in a spreadsheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..data.fields import DN, DO, Mention, as_mention
from ..data.limits import TABLE_TOKENS, check_size
from ..data.records import Annotation, Topic
from ..data.source import NAMES, source_of
from ..data.views import has_chains
from ..errors import CrowdCorefError, at, show, show_some, warn
from .common import tables, workbooks
from .common.archives import ZIP_MAGIC
from .common.format import Format, Input
from .common.losses import Losses, count_details, warn_of_lookalikes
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
_NAMES = {"annotator", "mention", "antecedent", "cluster"}
_ANSWERS = {"label", "antecedent", "antecedent_start", "cluster"}
_EXPECTED = "'start' and 'end', or 'mention'; and 'label', 'antecedent' or 'cluster'"
_AS_WRITTEN = ["mention", "label", "antecedent", "cluster", "confidence"]
# In place of an antecedent or a cluster: that there is none, and that the annotator cannot tell.
_NEW = {"-1", "new", "singleton", "single", "no", "no antecedent", "no cluster"}
_UNSURE = {"?", "??", "???", "unsure", "unclear"}
_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([,\s][0-9]{3})+")
_SPAN = re.compile(r"[\[(]?\s*([0-9]{1,9})\s*[-:,]\s*([0-9]{1,9})\s*[\])]?")
_LABEL_WITH_ANTECEDENT = re.compile(r"(\w+)\s*\((.*)\)")


def _columns(header: Sequence[str]) -> dict[str, str]:
    found = {c: [name for name in names if name in header] for c, names in _COLUMNS.items()}
    return {column: names[0] for column, names in found.items() if names}


def _is_header(header: Sequence[str]) -> bool:
    columns = _columns(header).keys()
    return ("mention" in columns or {"start", "end"} <= columns) and bool(_ANSWERS & columns)


def _names_topic_and_annotator(header: Sequence[str]) -> bool:
    return {"topic", "annotator"} <= _columns(header).keys()


def recognise(file: Input) -> bool:
    is_workbook = file.head.startswith(ZIP_MAGIC) and workbooks.is_workbook(file.path)
    return is_workbook or tables.has_header(file, _is_header)


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    rows = tables.rows(file.path, _is_header, _EXPECTED, spans_sheets=_names_topic_and_annotator)
    topics: dict[str, list[tuple[int, tables.Row]]] = {}
    columns: dict[str, str] = {}
    spellings: dict[str, set[str]] = defaultdict(set)
    for line, cells in rows:
        if not columns:
            with at(f"the header above line {line}"):
                columns = _checked_columns(list(cells), file.losses)
        row = {column: cells[name] for column, name in columns.items()}
        for column in row.keys() & _NAMES:
            # An accent that was saved as a character of its own looks the same to whoever typed it.
            composed = unicodedata.normalize("NFC", row[column])
            if not composed.isascii():
                spellings[composed].add(row[column])
            row[column] = composed
        for column in ("topic", "annotator"):
            if row.get(column) == "":
                raise CrowdCorefError(
                    f"line {line}: the {column} is empty; fill it in on every row"
                )
        topics.setdefault(row.get("topic", file.path.stem), []).append((line, row))

    voted = {name: votes for name, own in topics.items() if (votes := _votes(own, file))}
    tokens = 0
    for votes in voted.values():
        farthest = max(votes, key=_reach)
        tokens += _reach(farthest)
        with at(f"line {farthest.line}"):
            check_size(tokens, TABLE_TOKENS, "the number of tokens that the offsets imply")
    if twice := [name for name, forms in spellings.items() if len(forms) > 1]:
        warn(
            f"{file.path}: spellings of {show_some(twice)} differ only in Unicode form, and are one"
        )
    _warn_of_slips(voted, file.path)
    for name, votes in voted.items():
        yield votes[0].line, to_topic(name, votes, unnamed="topic" not in columns)


def _votes(rows: Sequence[tuple[int, tables.Row]], file: Input) -> list[Vote]:
    ids = _Ids(row.get("mention", "") for _, row in rows)
    votes = []
    for line, row in rows:
        with at(f"line {line}"):
            vote = _vote(line, row, ids)
        if vote is None:
            file.losses["rows without an answer"] += 1
        elif vote.annotator is None and vote.label.upper() == REJECTED:
            file.losses["rejections, which need an annotator column"] += 1
        else:
            votes.append(vote)
    return votes


def _warn_of_slips(topics: Mapping[str, Sequence[Vote]], path: Path) -> None:
    clusters = defaultdict(set)
    mentions, bare = [], []
    for name, votes in topics.items():
        for vote in votes:
            clusters[name, vote.annotator].add(vote.cluster)
        voted = {vote.mention for vote in votes}
        mentions.append([mention for mention in voted if isinstance(mention, str)])
        bare += [(v.line, a) for v in votes for a in v.antecedents if a not in voted]
    warn_of_lookalikes(f"{path}: the topics", [topics])
    warn_of_lookalikes(f"{path}: the mentions", mentions)
    warn_of_lookalikes(f"{path}: the clusters", clusters.values())
    if bare:
        warn(
            f"{path}: {len(bare)} antecedents have no answer of their own, and count as mentions; "
            f"the first is {show(bare[0][1])} on line {bare[0][0]}"
        )


class _Ids:
    """The ids of a topic's mentions, which are all that an antecedent may name."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._known = set(map(_whole, cells)) - {""}
        self._by_key = defaultdict(list)
        for name in self._known:
            self._by_key[self._key(name)].append(name)

    @staticmethod
    def _key(name: str) -> str:
        """A spreadsheet may change an id's case or drop its leading zeros."""
        return unicodedata.normalize("NFKC", name).casefold().lstrip("0") or "0"

    def named_by(self, cell: str, *, may_be_new: bool) -> tuple[str, ...]:
        is_one = _whole(cell) in self._known or cell in tables.NOTHING
        names = [cell] if is_one else re.split("[,;|+]", cell.strip("[]"))
        found = []
        for name in (_whole(name.strip(" '\"") if not is_one else name) for name in names):
            matches = [name] if name in self._known else self._by_key.get(self._key(name), [])
            if name and len(matches) == 1:
                found += matches
            elif _means_new(name) or name == "0":
                continue
            elif may_be_new:
                found.append(name)
            else:
                raise CrowdCorefError(
                    f"antecedent {show(name)} is the mention of no row in this topic; correct it, "
                    "give it a row, or leave the cell empty for a new entity"
                )
        return tuple(found)


def _whole(cell: str) -> str:
    """A number without the `.0` of a data frame, or a spreadsheet's mark for thousands."""
    if _THOUSANDS.fullmatch(cell):
        return re.sub("[^0-9]", "", cell)
    return re.sub(r"^(-?[0-9]+)[.,]00?$", r"\1", cell)


def _means_new(cell: str) -> bool:
    return cell in tables.NOTHING or _whole(cell).lower() in _NEW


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


def _vote(line: int, row: tables.Row, ids: _Ids) -> Vote | None:
    label, named, cluster = (row.get(column, "") for column in ("label", "antecedent", "cluster"))
    if label in tables.NOTHING:
        label = ""
    elif joined := _LABEL_WITH_ANTECEDENT.fullmatch(label):
        label, named = joined[1], joined[2]
    if named.lower() in _UNSURE or cluster.lower() in _UNSURE:
        return None
    mention: Reference
    antecedents: tuple[Reference, ...]
    if "start" in row and "end" in row:
        mention, antecedents = _span(row["start"], row["end"]), _spans(named)
        edges = [row.get(column, "") for column in ("antecedent_start", "antecedent_end")]
        if not all(map(_means_new, edges)):
            antecedents += (_span(*edges),)
    else:
        mention = _whole(row["mention"])
        if mention in tables.NOTHING and (not mention or not _is_written(row)):
            raise CrowdCorefError("the mention is empty or names none; fill it in on every row")
        # In a table that we wrote, an antecedent that nobody labelled has no row.
        antecedents = ids.named_by(named, may_be_new=_is_written(row))
    if not label and antecedents:
        label = DO
    # With only an antecedent column, an empty cell is the way to say "new".
    if not label and not {"label", "cluster"} & row.keys():
        label = DN
    if cluster and _means_new(cluster):
        # No cell can hold a line break at its end, so this is nobody else's cluster.
        cluster = "" if label else f"{mention}\n"
    if not label and not cluster:
        return None
    text = row.get("text", row.get("mention", ""))
    confidence = _confidence(row.get("confidence", ""))
    annotator = row.get("annotator")
    return Vote(line, annotator, mention, label, antecedents, _whole(cluster), confidence, text)


def _is_written(row: tables.Row) -> bool:
    """Whether the table has just the columns that `write` gives it."""
    return [column for column in row if column != "annotator"] == ["topic", *_AS_WRITTEN]


def _span(start: str, end: str) -> Mention:
    numbers = [_NUMBER.fullmatch(cell) for cell in (start, end)]
    if not all(numbers):
        raise CrowdCorefError(f"start and end must be token numbers, not {show([start, end])}")
    return as_mention([int(number[1]) for number in numbers if number])


def _spans(cell: str) -> tuple[Mention, ...]:
    if _means_new(cell):
        return ()
    if _SPAN.sub("", cell).strip(" ,;|+[]"):
        raise CrowdCorefError(f"antecedent {show(cell)} is no span; write it as [start, end]")
    return tuple(_span(*span) for span in _SPAN.findall(cell))


def _confidence(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".")) if cell not in tables.NOTHING else None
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
XLSX = replace(CSV, name="xlsx", write=None, extensions=())
