"""`read` and `write`: finding a file's format, and handing it to that format's module."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, cast

from ..data.merging import Copy
from ..data.records import Topic, unique_topics
from ..doc import docbin
from ..errors import CrowdCorefError, at, check_choice, show
from ..formats import (
    conll,
    corefi,
    jsonl,
    jsonlines,
    labelstudio,
    masxml,
    mpa,
    mturk,
    prodigy,
    table,
)
from ..formats.common import jsonfile
from ..formats.common.files import (
    PathLike,
    check_writable,
    encoding_of,
    is_stream,
    open_bytes,
    replacing,
)
from ..formats.common.losses import Losses
from ..formats.conllu import reading, writing
from ..runtime.collector import patient_collector
from ..runtime.progress import track
from ..runtime.spool import Spool
from . import annotators

Reader = Callable[[Path, Losses], Iterator[tuple[int, Topic]]]
Writer = Callable[[Sequence[Topic], Path, Losses], None]

READERS: dict[str, Reader] = {
    "jsonl": jsonl.read,
    "conll": conll.read,
    "conllu": reading.read,
    "jsonlines": jsonlines.read,
    "spacy": docbin.read,
    "corefi": corefi.read,
    "mpa": mpa.read,
    "csv": table.read,
    "tsv": table.read,
    "masxml": masxml.read,
    "prodigy": prodigy.read,
    "labelstudio": labelstudio.read,
    "mturk": mturk.read,
}
WRITERS: dict[str, Writer] = {
    "jsonl": jsonl.write,
    "conll": conll.write,
    "conllu": writing.write,
    "jsonlines": jsonlines.write,
    "spacy": docbin.write,
    "corefi": corefi.write,
    "mpa": mpa.write,
    "csv": table.write,
    "tsv": partial(table.write, delimiter="\t"),
}
_ONE_PASS = (jsonl.write, conll.write, jsonlines.write)
_EXTENSIONS = {f".{name}": name for name in WRITERS if name not in ("corefi", "mpa")}
_EXTENSIONS[".ndjson"] = "jsonl"

# Each is tried in this order: on the first record of a JSON file, and on the start of any other.
_JSON_DIALECTS = {
    "corefi": corefi.claims,
    "prodigy": prodigy.claims,
    "labelstudio": labelstudio.claims,
    "jsonlines": jsonlines.claims,
}
_TEXT_FORMATS = {
    "masxml": masxml.recognise,
    "conll": conll.recognise,
    "mturk": mturk.recognise,
    "mpa": mpa.recognise,
    "csv": table.recognise,
    "conllu": reading.recognise,
}
_BYTES_TO_RECOGNISE = 1 << 16


@patient_collector()
def read(paths: PathLike | Iterable[PathLike], *, format: str | None = None) -> list[Topic]:
    """The topics in a file, in a folder or in several. Formats are recognised by content.

    Copies of a topic in several files become one topic with all their annotations.
    """
    if format is not None:
        check_choice("input format", format, READERS)
    return list(_combined(input_files(paths), format, list))


def read_lazily(paths: Iterable[PathLike], *, format: str | None = None) -> Iterator[Topic]:
    """As `read`, a topic at a time. Several files wait on disk, since any may add to any other."""
    files = input_files(paths)
    if len(files) == 1:
        yield from (topic for _, topic in _copies(files[0][0], _format_at(files[0][0], format)))
        return
    with closing(Spool()) as spool:
        yield from _combined(files, format, spool.keep)


@patient_collector()
def write(topics: Iterable[Topic], path: PathLike, *, format: str | None = None) -> None:
    """Write topics in the format of the path's extension. A failure leaves an old file intact."""
    writer, checked, losses = writer_for(path, format), unique_topics(topics), Losses()
    with replacing(Path(path)) as draft:
        writer(checked, draft, losses)
    losses.report(path)


def write_lazily(topics: Iterable[Topic], path: Path, *, format: str | None = None) -> int:
    """As `write`, for topics that are checked already, a topic at a time if the format allows.

    Returns their number.
    """
    writer, losses, numbers = writer_for(path, format), Losses(), count()
    counted = (topic for topic, _ in zip(topics, numbers, strict=False))
    with replacing(path) as draft:
        writer(
            cast(Sequence[Topic], counted) if writer in _ONE_PASS else list(counted), draft, losses
        )
    losses.report(path)
    return next(numbers)


def writer_for(path: PathLike, format: str | None) -> Writer:
    """Also a check that can run before long work: it refuses whatever `write` could not write."""
    check_writable(Path(path))
    format = format or _EXTENSIONS.get(Path(path).suffix.lower())
    if format is None:
        raise CrowdCorefError(
            f"{path}: no format that can be written has this extension; "
            f"use {', '.join(_EXTENSIONS)}, or name the format (--to)"
        )
    check_choice("output format", format, WRITERS)
    return WRITERS[format]


def input_files(paths: PathLike | Iterable[PathLike]) -> list[tuple[Path, Path | None]]:
    """Each file, with the folder by which it was given. A folder of folders stands for those."""
    found: list[tuple[Path, Path | None]] = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not path.is_dir():
            found.append((path, None))
            continue
        files = _visible(path, Path.is_file) or [
            file
            for folder in _visible(path, Path.is_dir)
            for file in _visible(folder, Path.is_file)
        ]
        if not files:
            raise CrowdCorefError(f"{path}: the folder holds no files; check the path")
        found += [(file, file.parent) for file in files]
    return found


def _visible(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    return sorted(path for path in folder.iterdir() if wanted(path) and path.name[0] != ".")


def _combined(
    files: Iterable[tuple[Path, Path | None]],
    format: str | None,
    keep: Callable[[Iterable[Copy]], Sequence[Copy]],
) -> Iterator[Topic]:
    kept = []
    for path, folder in files:
        own = _format_at(path, format)
        kept.append(annotators.File(path, folder, keep(_copies(path, own)), own == "masxml"))
    return annotators.combine(kept)


def _copies(path: Path, format: str) -> Iterator[Copy]:
    lines: dict[str, int] = {}
    losses = Losses()
    with at(path):
        for line, topic in track(READERS[format](path, losses), f"Reading {path.name}", "topics"):
            if topic.id in lines:
                raise CrowdCorefError(
                    f"line {line}: duplicate topic id {show(topic.id)}, first seen in {path}: line "
                    f"{lines[topic.id]}; give each topic its own id, with all its annotations in "
                    "one record"
                )
            lines[topic.id] = line
            yield Copy(f"{path}: line {line}", topic)
        if not lines:
            only = f", only {', '.join(+losses)}" if +losses else ""
            raise CrowdCorefError(f"the file holds no topics{only}; check the export")
    losses.report(path)


def _format_at(path: Path, given: str | None) -> str:
    with at(path):
        return _format_of(path, given)


def _format_of(path: Path, given: str | None) -> str:
    if is_stream(path):
        raise CrowdCorefError("a pipe or device cannot be read; save its content to a file")
    with open_bytes(path) as stream:
        head = stream.read(_BYTES_TO_RECOGNISE)
    start = head.decode(encoding_of(head), errors="replace").lstrip()
    if not start and len(head) < _BYTES_TO_RECOGNISE:
        raise CrowdCorefError("the file is empty; check the export, or leave the file out")
    if given is not None:
        return given
    if head.startswith(docbin.ZLIB_HEADERS):
        return "spacy"
    if jsonl.recognise(start):
        return "jsonl"
    if jsonfile.recognise(start):
        return jsonfile.first_parsed(path, _dialect) or "jsonl"
    start = start.replace("\r\n", "\n").replace("\r", "\n")
    for name, recognise in _TEXT_FORMATS.items():
        if recognise(start):
            return name
    raise CrowdCorefError(
        f"the content, which starts {show(start, 30)}, is in no known format; "
        "name the format (--from) to see where it departs from it"
    )


def _dialect(record: Mapping[str, Any]) -> str:
    return next((name for name, claims in _JSON_DIALECTS.items() if claims(record)), "jsonl")
