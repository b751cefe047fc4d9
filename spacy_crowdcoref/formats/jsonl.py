"""Our own format: one topic per line."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..data.records import Topic
from ..errors import CrowdCorefError
from .common import jsonfile
from .common.format import Format, Input
from .common.losses import Losses


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    return jsonfile.parsed(file.path, _topic)


def _topic(record: Mapping[str, Any], _: int) -> Topic:
    if "id" not in record and "tokens" in record and "clusters" in record:
        raise CrowdCorefError(
            "a record with 'tokens' and 'clusters' but no 'id' may be ours, whose spans exclude "
            "their end, or fastcoref's, whose spans include it; add 'id', or use --from jsonlines"
        )
    return Topic.from_dict(record)


def write(topics: Iterable[Topic], path: Path, losses: Losses) -> None:
    jsonfile.write_records(path, ((topic.id, topic.to_dict()) for topic in topics))


FORMAT = Format(
    name="jsonl",
    recognise=lambda file: jsonfile.recognise(file.start),
    read=read,
    write=write,
    extensions=(".jsonl", ".ndjson"),
    writes_in_one_pass=True,
    may_be_unlabelled=True,
)
