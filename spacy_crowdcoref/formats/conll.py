"""CoNLL-2012, with the LitBank, GUM and ECB+ variants: coreference brackets in the last column."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path

from ..data.fields import Cluster, first_repeat
from ..data.records import Document, Topic
from ..data.source import SOURCE, source_lines
from ..errors import CrowdCorefError, at, show
from .common.brackets import BracketReader, brackets_by_token, cell, nesting_only
from .common.files import numbered_lines, write_lines
from .common.format import Format, Input
from .common.losses import STALE_COLUMNS, Losses, chains_to_write, distinct_clusters

_BEGIN = re.compile(r"#\s*begin document\s*(.*)")
_END = re.compile(r"#\s*end document")
_NAME = re.compile(r"\((.*)\)[\s;]*(?:part\s+([0-9]{1,9}))?")
_BRACKET = re.compile(r"(\()?([^()|\s]+)(\))?\|?")
# Between the word and coreference: tag, parse, predicate, frameset, sense, speaker, names.
_UNKNOWN_COLUMNS = ["-", "*", "-", "-", "-", "-", "*"]


@dataclass
class _Block:
    """One `#begin document` … `#end document`, as far as it has been read."""

    id: str
    line: int
    lines: list[str]
    tokens: list[str] = field(default_factory=list)
    # For each token, its place in `lines` and its columns.
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    documents: list[tuple[str, int]] = field(default_factory=list)
    # What the last token's columns call its sentence. None after a blank line.
    sentence: str | None = None
    brackets: BracketReader = field(default_factory=BracketReader)

    def clusters(self, losses: Losses) -> tuple[Cluster, ...]:
        listed = [[found.span for found in e] for e in self.brackets.entities().values()]
        return distinct_clusters(listed, losses)


def recognise(file: Input) -> bool:
    return re.search(r"^[ \t]*#\s*begin document", file.start, re.MULTILINE) is not None


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    # One block ahead, since comments after the last are still added to it.
    for block, _ in pairwise(chain(_blocks(numbered_lines(file.path)), [None])):
        assert block is not None
        clusters = block.clusters(file.losses)
        names = [name for name, _ in block.documents]
        several = len(names) > 1 and all(names) and not first_repeat(names)
        with at(f"line {block.line}"):
            topic = Topic(
                block.id or file.path.stem,
                tuple(block.tokens),
                sentence_starts=tuple(block.sentence_starts),
                documents=tuple(Document(*document) for document in block.documents if several),
                clusters=clusters,
                extra={SOURCE: {"format": "conll", "lines": block.lines}},
            )
        yield block.line, topic


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[_Block]:
    block = last = None
    comments: list[str] = []
    for number, line in lines:
        text = line.strip()
        if begin := _BEGIN.match(text):
            _check_ended(block)
            block, comments = _Block(_topic_id(begin[1]), number, [*comments, line]), []
        elif block is None:
            is_title = last is None and "\t" not in text and not text.endswith((")", "-"))
            if text.startswith("#"):
                comments.append(line)
            elif text and not is_title:
                raise CrowdCorefError(f"line {number}: put '#begin document (id)' before tokens")
        else:
            block.lines.append(line)
            if _END.match(text):
                yield block
                block, last = None, block
            elif not text:
                block.sentence = None
            elif not text.startswith("#") or "\t" in text:
                with at(f"line {number}"):
                    _add_token(block, line, number)
    _check_ended(block)
    if last is not None:
        last.lines += comments


def _check_ended(block: _Block | None) -> None:
    if block is not None:
        raise CrowdCorefError(
            f"line {block.line}: document {show(block.id)} has no '#end document'; "
            "the file may be truncated"
        )


def _topic_id(header: str) -> str:
    """Each part is a topic of its own. Part 0, often the only one, goes by the bare name."""
    match = _NAME.fullmatch(header)
    if match is None:
        return header
    part = int(match[2] or 0)
    return f"{match[1]}#{part}" if part else match[1].strip()


def _add_token(block: _Block, line: str, number: int) -> None:
    columns = [column.strip() for column in line.split("\t")] if "\t" in line else line.split()
    if len(columns) < 2:
        raise CrowdCorefError("a token needs at least two columns: word and coreference")
    # An empty last column means no mention in LitBank, and is a stray tab in other files.
    before_is_word = len(columns) in (2, 3, 5)
    if not columns[-1] and not before_is_word and _is_coreference(columns[-2]):
        columns.pop()
    document, sentence, word = _parts(columns)
    if not word:
        raise CrowdCorefError("the word column is empty")
    token = len(block.tokens)
    if not block.documents or block.documents[-1][0] != document:
        block.documents.append((document, token))
        block.sentence = None
    if block.sentence != sentence:
        block.sentence_starts.append(token)
        block.sentence = sentence
    if columns[-1] not in ("", "-", "_"):
        if not _is_brackets(columns[-1]):
            raise CrowdCorefError(
                f"{show(columns[-1])} is no coreference column; write '(1', '1)', '(1)' or '-'"
            )
        for opens, entity, closes in _BRACKET.findall(columns[-1]):
            if opens:
                block.brackets.open(entity, token, number)
            if closes:
                block.brackets.close(entity, token + 1)
    block.tokens.append(word)
    block.rows.append((len(block.lines) - 1, columns))


def _parts(columns: list[str]) -> tuple[str, str, str]:
    """A token's document, its sentence if a column numbers that, and its word."""
    # ECB+ as cross-document systems write it: topic, subtopic, document, sentence, number, word,
    # whether the sentence was checked, coreference.
    if len(columns) == 8 and columns[6] in ("True", "False") and columns[4].isdigit():
        return columns[2], columns[3], columns[5]
    return (columns[0], "", columns[3]) if len(columns) > 4 else ("", "", columns[-2])


def _is_coreference(column: str) -> bool:
    # Numbered entities only, since a parse column such as `(NP*)` has the same shape.
    return column == "-" or (_is_brackets(column) and not column.strip("()|0123456789"))


def _is_brackets(column: str) -> bool:
    brackets = _BRACKET.findall(column)
    return bool(brackets) and not _BRACKET.sub("", column) and all(o or c for o, _, c in brackets)


def write(topics: Iterable[Topic], path: Path, losses: Losses) -> None:
    write_lines(path, (line for topic in topics for line in _lines(topic, losses)))


def _lines(topic: Topic, losses: Losses) -> list[str]:
    clusters = chains_to_write(topic, losses, holds=["document boundaries"])
    block = _original(topic)
    if block is not None and list(block.clusters(Losses())) == clusters:
        return block.lines
    if block is None:
        losses[STALE_COLUMNS] += bool(source_lines(topic, "conll"))
        (block,) = _blocks(enumerate(_plain_lines(topic, losses)))
    mentions = [
        (m, str(n)) for n, cluster in enumerate(clusters) for m in nesting_only(cluster, losses)
    ]
    brackets = brackets_by_token(mentions, lambda span, entity: entity)
    for token, (place, columns) in enumerate(block.rows):
        block.lines[place] = "\t".join([*columns[:-1], "|".join(brackets.get(token, "-"))])
    return block.lines


def _original(topic: Topic) -> _Block | None:
    with suppress(ValueError):
        (block,) = _blocks(enumerate(source_lines(topic, "conll") or ()))
        block.brackets.entities()
        if tuple(block.tokens) == topic.tokens:
            if block.id != topic.id:
                block.lines[block.line] = _header(topic, Losses())[0]
            return block
    return None


def _header(topic: Topic, losses: Losses) -> tuple[str, str, int]:
    match = re.fullmatch(r"(.*\S)#([1-9][0-9]{0,8})", topic.id)
    name, part = (match[1], int(match[2])) if match else (topic.id, 0)
    name = cell(name, losses)
    return f"#begin document ({name}); part {part:03}", name, part


def _plain_lines(topic: Topic, losses: Losses) -> Iterator[str]:
    header, document, part = _header(topic, losses)
    yield header
    documents = {d.start: cell(d.id, losses) for d in topic.documents}
    starts = {*topic.sentence_starts, *documents}
    first = 0
    for token, word in enumerate(topic.tokens):
        if token and token in starts:
            first = token
            yield ""
        document = documents.get(token, document)
        columns = [document.replace(" ", "_"), str(part), str(token - first), cell(word, losses)]
        yield "\t".join([*columns, *_UNKNOWN_COLUMNS, "-"])
    yield from ("", "#end document")


FORMAT = Format(
    name="conll",
    recognise=recognise,
    read=read,
    write=write,
    extensions=(".conll",),
    writes_in_one_pass=True,
)
