"""Our own format: one topic per line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..data.records import Topic
from .common.jsonfile import parsed, write_records
from .common.losses import Losses

_AS_WRITTEN = re.compile(r'\{\s*"id"\s*:\s*"(?:[^"\\]|\\.)*"\s*,\s*"tokens"\s*:\s*\[\s*"')


def recognise(start: str) -> bool:
    """Whether a file starts as ours do, which spares parsing a long first record twice."""
    return _AS_WRITTEN.match(start) is not None


def read(path: Path, losses: Losses) -> Iterator[tuple[int, Topic]]:
    return parsed(path, lambda record, _: Topic.from_dict(record))


def write(topics: Iterable[Topic], path: Path, losses: Losses) -> None:
    write_records(path, ((topic.id, topic.to_dict()) for topic in topics))
