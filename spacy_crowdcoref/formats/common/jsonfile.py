"""JSON records in a file: one per line, in an array, or indented over several lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ...data.fields import as_list, as_object
from ...data.limits import FILE_SIZE, NESTING, check_size
from ...errors import CrowdCorefError, at, show
from ...runtime.progress import track
from .files import encoding_of, numbered_lines, open_bytes, write_lines

T = TypeVar("T")

_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_BYTES_TO_PEEK = 1 << 22


def recognise(start: str) -> bool:
    # Not a mere bracket, with which the title of a table may start.
    return re.match(r"\{|\[\s*([\[{\]]|$)", start) is not None


def parsed(path: Path, parse: Callable[[Mapping[str, Any], int], T]) -> Iterator[tuple[int, T]]:
    """Each record's line, and what `parse` makes of the record and its place in the file."""
    for place, (number, record) in enumerate(_records(path)):
        with at(f"line {number}"):
            result = parse(as_object(record, "a record"), place)
        yield number, result


def first_parsed(path: Path, parse: Callable[[Mapping[str, Any]], T]) -> T | None:
    """What `parse` makes of the first record, if it can without parsing the rest of an array."""
    with open_bytes(path) as stream:
        head = stream.read(_BYTES_TO_PEEK)
    start = head.decode(encoding_of(head), errors="replace").lstrip().removeprefix("[").lstrip()
    # On any fault the full reader runs, and names the line.
    with suppress(ValueError, RecursionError):
        record, _ = json.JSONDecoder().raw_decode(start)
        if isinstance(record, dict):
            return parse(record)
    return next((result for _, result in parsed(path, lambda record, _: parse(record))), None)


def objects(record: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    """A field that is a list of objects, or is absent."""
    items = as_list(record.get(key) or (), repr(key))
    return [as_object(item, f"each of {key!r}") for item in items]


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    lines = numbered_lines(path)
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            # Either a record runs over several lines, or the file is broken. The rest will tell.
            yield from _spread_records(_rest(line, lines), number)
            return
        yield from _unpacked(record, number)


def _rest(first: str, lines: Iterable[tuple[int, str]]) -> str:
    parts, size = [first], len(first)
    for _, line in lines:
        parts.append(line)
        size += len(line) + 1
        check_size(size, FILE_SIZE, "the size of JSON that is not one record per line")
    return "\n".join(parts)


def _spread_records(text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder()
    number, counted, position = first_line, 0, 0
    while (position := _skip_gap(text, position)) < len(text):
        number += text.count("\n", counted, position)
        counted = position
        try:
            record, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise _syntax_error(error, first_line, number) from None
        except (ValueError, RecursionError):
            raise CrowdCorefError(
                f"line {number}: the JSON is nested too deeply (the limit is {NESTING} levels) "
                "or holds too long a number"
            ) from None
        yield from _unpacked(record, number)


def _skip_gap(text: str, position: int) -> int:
    gap = _BETWEEN_RECORDS.match(text, position)
    return gap.end() if gap else position


def _unpacked(value: Any, number: int) -> list[tuple[int, Any]]:
    return [(number, record) for record in (value if isinstance(value, list) else [value])]


def _syntax_error(error: json.JSONDecodeError, first_line: int, record_line: int) -> Exception:
    line = first_line + error.lineno - 1
    cause = error.msg.removesuffix(" at")
    return CrowdCorefError(
        f"line {record_line}: the record is truncated or is not valid JSON "
        f"({cause} at line {line}, column {error.colno}); mend it or export the file again"
    )


def dumps(topic_id: str, record: Mapping[str, Any]) -> str:
    try:
        # A cycle still fails, as too deep a nesting.
        return json.dumps(record, ensure_ascii=False, check_circular=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise CrowdCorefError(
            f"topic {show(topic_id)}: 'meta' and extra fields must be plain JSON: {error}"
        ) from None


def write_records(path: Path, records: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
    """`records` are pairs of a topic's id and what to write for it."""
    write_lines(path, (dumps(*record) for record in track(records, "Writing", "topics")))
