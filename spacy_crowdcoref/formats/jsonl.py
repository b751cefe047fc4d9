"""Our own format: one topic per line. A JSON array or indented records are read too."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..data.records import Topic
from ..errors import CrowdCorefError, at, show
from .files import numbered_lines

_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def recognise(start: str) -> bool:
    return start.startswith(("{", "["))


def read(path: Path) -> Iterator[tuple[int, Topic]]:
    for number, record in _records(path):
        with at(f"line {number}"):
            topic = Topic.from_dict(record)
        yield number, topic


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    lines = numbered_lines(path)
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            # Either a record runs over several lines, or the file is broken. The rest will tell.
            yield from _spread_records("\n".join([line, *(text for _, text in lines)]), number)
            return
        yield from _unpacked(record, number)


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
                f"line {number}: the JSON is nested too deeply or holds too long a number"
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


def write(topics: Iterable[Topic], path: Path) -> None:
    # `backslashreplace` writes half a character in `meta` as the JSON escape that it came from.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        for topic in topics:
            try:
                line = json.dumps(topic.to_dict(), ensure_ascii=False)
            except (TypeError, ValueError) as error:
                raise CrowdCorefError(
                    f"topic {show(topic.id)}: 'meta' and extra fields must be plain JSON: {error}"
                ) from None
            stream.write(line + "\n")
