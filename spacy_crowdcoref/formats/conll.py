"""CoNLL-2012: a token per line, with coreference brackets in the last column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..data.fields import Mention
from ..data.records import Topic
from ..errors import CrowdCorefError, at, show, warn
from .files import numbered_lines

_BEGIN = re.compile(r"#\s*begin document\s*(.*)")
_END = re.compile(r"#\s*end document")
_NAME = re.compile(r"\((.*)\)\s*;?\s*(?:part\s+(\d{1,9}))?")
_BRACKET = re.compile(r"(\()?([^()|\s]+)(\))?\|?")


@dataclass
class _Block:
    """One `#begin document` … `#end document`, as far as it has been read."""

    id: str
    line: int
    tokens: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    in_sentence: bool = False
    # By entity id, in order of first appearance.
    entities: dict[str, list[Mention]] = field(default_factory=dict)
    # By entity id: the token and the line of each bracket that is still open.
    opened: dict[str, list[tuple[int, int]]] = field(default_factory=dict)


def recognise(start: str) -> bool:
    return re.search(r"^\s*#\s*begin document", start, re.MULTILINE) is not None


def read(path: Path) -> Iterator[tuple[int, Topic]]:
    block = None
    for number, line in numbered_lines(path):
        text = line.strip()
        if begin := _BEGIN.match(text):
            _check_ended(block)
            block = _Block(_topic_id(begin[1]) or path.stem, number)
        elif block is None:
            if text and not text.startswith("#"):
                raise CrowdCorefError(f"line {number}: put '#begin document (id)' before tokens")
        elif _END.match(text):
            yield block.line, _topic(block, path)
            block = None
        elif not text:
            block.in_sentence = False
        elif not text.startswith("#") or "\t" in text:
            with at(f"line {number}"):
                _add_token(block, line, number)
    _check_ended(block)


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
    word = columns[3] if len(columns) > 4 else columns[-2]
    if not word:
        raise CrowdCorefError("the word column is empty")
    if not block.in_sentence:
        block.sentence_starts.append(len(block.tokens))
        block.in_sentence = True
    if columns[-1] not in ("", "-", "_"):
        _add_brackets(block, columns[-1], number)
    block.tokens.append(word)


def _is_coreference(column: str) -> bool:
    # Numbered entities only, since a parse column such as `(NP*)` has the same shape.
    return column == "-" or (_is_brackets(column) and not column.strip("()|0123456789"))


def _is_brackets(column: str) -> bool:
    brackets = _BRACKET.findall(column)
    return bool(brackets) and not _BRACKET.sub("", column) and all(o or c for o, _, c in brackets)


def _add_brackets(block: _Block, column: str, number: int) -> None:
    if not _is_brackets(column):
        raise CrowdCorefError(
            f"{show(column)} is no coreference column; write '(1', '1)', '(1)' or '-'"
        )
    token = len(block.tokens)
    for opens, entity, closes in _BRACKET.findall(column):
        mentions = block.entities.setdefault(entity, [])
        stack = block.opened.setdefault(entity, [])
        if opens:
            stack.append((token, number))
        if closes:
            if not stack:
                raise CrowdCorefError(f"entity {show(entity)} closes here but was never opened")
            mentions.append((stack.pop()[0], token + 1))


def _topic(block: _Block, path: Path) -> Topic:
    for entity, stack in block.opened.items():
        if stack:
            raise CrowdCorefError(
                f"line {stack[0][1]}: entity {show(entity)} opens here but is never closed"
            )
    # As in the reference scorer, a span listed twice stays in the entity that appears first.
    seen: set[Mention] = set()
    clusters = []
    for mentions in block.entities.values():
        if fresh := set(mentions) - seen:
            clusters.append(tuple(sorted(fresh)))
            seen |= fresh
    if repeats := sum(map(len, block.entities.values())) - len(seen):
        warn(f"{path}: document {show(block.id)}: left out {repeats} repeats of a span")
    with at(f"line {block.line}"):
        return Topic(
            block.id,
            tuple(block.tokens),
            sentence_starts=tuple(block.sentence_starts),
            clusters=tuple(sorted(clusters)),
        )
