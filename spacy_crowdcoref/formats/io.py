"""`read` and `write`: finding a file's format, and handing it to that format's module."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..data.records import Topic, unique_topics
from ..errors import CrowdCorefError, at, check_choice, show
from ..progress import track
from . import conll, jsonl, masxml
from .files import PathLike, check_writable, encoding_of, open_bytes, replacing

Reader = Callable[[Path], Iterator[tuple[int, Topic]]]
Writer = Callable[[Iterable[Topic], Path], None]

READERS: dict[str, tuple[Callable[[str], bool], Reader]] = {
    "jsonl": (jsonl.recognise, jsonl.read),
    "masxml": (masxml.recognise, masxml.read),
    "conll": (conll.recognise, conll.read),
}
WRITERS: dict[str, Writer] = {"jsonl": jsonl.write}
_EXTENSIONS = {".jsonl": "jsonl", ".ndjson": "jsonl"}
_BYTES_TO_RECOGNISE = 1 << 16


def read(paths: PathLike | Iterable[PathLike], *, format: str | None = None) -> list[Topic]:
    """The topics in a file, in a folder or in several. Formats are recognised by content."""
    if format is not None:
        check_choice("input format", format, READERS)
    topics = []
    places: dict[str, str] = {}
    for place, topic in track(_placed_topics(input_files(paths), format), "Reading", "topics"):
        if topic.id in places:
            raise CrowdCorefError(
                f"{place}: duplicate topic id {show(topic.id)}, first seen in {places[topic.id]}; "
                "give each topic its own id, with all its annotations in one record"
            )
        places[topic.id] = place
        topics.append(topic)
    return topics


def write(topics: Iterable[Topic], path: PathLike, *, format: str | None = None) -> None:
    """Write topics in the format of the path's extension. A failure leaves an old file intact."""
    writer = writer_for(path, format)
    checked = unique_topics(topics)
    with replacing(Path(path)) as draft:
        writer(track(checked, "Writing", "topics"), draft)


def writer_for(path: PathLike, format: str | None) -> Writer:
    """Also a check that can run before long work: it refuses whatever `write` could not write."""
    check_writable(Path(path))
    format = format or _EXTENSIONS.get(Path(path).suffix.lower())
    if format is None:
        raise CrowdCorefError(
            f"{path}: no format that can be written has this extension; "
            f"use {' or '.join(_EXTENSIONS)}, or name the format (--to)"
        )
    check_choice("output format", format, WRITERS)
    return WRITERS[format]


def input_files(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """The paths, with each folder replaced by the files directly in it."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [file for path in given for file in _files(Path(path))]


def _placed_topics(files: Iterable[Path], format: str | None) -> Iterator[tuple[str, Topic]]:
    for path in files:
        with at(path):
            line = 0
            for line, topic in _reader(path, format)(path):
                yield f"{path}: line {line}", topic
            if not line:
                raise CrowdCorefError("the file holds no topics; check the export")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(f for f in path.iterdir() if f.is_file() and not f.name.startswith("."))
    if not files:
        raise CrowdCorefError(f"{path}: the folder holds no files; check the path")
    return files


def _reader(path: Path, format: str | None) -> Reader:
    if path.is_fifo() or path.is_char_device():
        raise CrowdCorefError("a pipe or device cannot be read; save its content to a file")
    with open_bytes(path) as stream:
        head = stream.read(_BYTES_TO_RECOGNISE)
    start = head.decode(encoding_of(head), errors="replace").lstrip()
    if not start and len(head) < _BYTES_TO_RECOGNISE:
        raise CrowdCorefError("the file is empty; check the export, or leave the file out")
    for name, (recognise, reader) in READERS.items():
        if name == format or (format is None and recognise(start)):
            return reader
    raise CrowdCorefError(
        f"the content, which starts {show(start, 30)}, is in no known format "
        f"({', '.join(READERS)}); name the format (--from) to see where it departs from it"
    )
