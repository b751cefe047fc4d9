"""Our own format: one topic per line."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..data.confidence import ALTERNATIVES
from ..data.records import Topic
from ..errors import CrowdCorefError
from ..runtime.progress import track
from .common import jsonfile
from .common.files import write_lines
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
    write_lines(path, map(_line, track(topics, "Writing", "topics")))


def _line(topic: Topic) -> str:
    plain = {"tokens", "spaces", "sentence_starts", "mentions", "clusters"}
    if {key for link in topic.links or () if link.extra for key in link.extra} <= {ALTERNATIVES}:
        plain.add("links")
    members = (
        (jsonfile.dumps_plain if key in plain else jsonfile.dumps)(topic.id, {key: value})[1:-1]
        for key, value in topic.to_dict().items()
    )
    return "{" + ", ".join(members) + "}"


FORMAT = Format(
    name="jsonl",
    recognise=lambda file: jsonfile.recognise(file.start),
    read=read,
    write=write,
    extensions=(".jsonl", ".ndjson"),
    writes_in_one_pass=True,
    may_be_unlabelled=True,
)
