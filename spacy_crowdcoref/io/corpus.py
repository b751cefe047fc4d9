"""`read` and `write`: finding a file's format, and handing it to that format's module."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import cast

from ..data.merging import Copy
from ..data.records import Topic, unique_topics
from ..data.views import clusters_of
from ..errors import CrowdCorefError, at, check_choice, show, warn
from ..formats.common.files import PathLike, check_writable, is_stream, replacing
from ..formats.common.format import BYTES_TO_RECOGNISE, Format, Input, ReadOptions
from ..formats.common.losses import Losses, chain_holder
from ..runtime.collector import patient_collector
from ..runtime.progress import track
from ..runtime.spool import Spool
from . import annotators
from .catalogue import input_format, output_format, readable, writable

READERS, WRITERS = readable(), writable()


@patient_collector()
def read(
    paths: PathLike | Iterable[PathLike],
    *,
    format: str | None = None,
    skip_bad_files: bool = False,
    relations: Iterable[str] = (),
    labels_as_entities: bool = False,
) -> list[Topic]:
    """The topics in a file, in a folder or in several. Formats are recognised by content.

    Copies of a topic in several files become one topic with all their annotations. `relations`
    are the labels that mean coreference in an annotation tool's export. With `labels_as_entities`,
    the spans that have one label there are one entity.
    """
    options = _options(format, relations, labels_as_entities)
    files = _read_files(input_files(paths), format, options, keep=list, skip_bad=skip_bad_files)
    return list(annotators.combine(files))


def read_lazily(
    paths: Iterable[PathLike],
    *,
    format: str | None = None,
    skip_bad_files: bool = False,
    relations: Iterable[str] = (),
    labels_as_entities: bool = False,
) -> Iterator[Topic]:
    """As `read`, a topic at a time. Several files wait on disk, since any may add to any other."""
    options, found = _options(format, relations, labels_as_entities), input_files(paths)
    if len(found) == 1:
        file = Input(found[0][0], options)
        yield from (topic for _, topic in _copies(file, _format_of(file, format)))
        return
    with closing(Spool()) as spool:
        files = _read_files(found, format, options, keep=spool.keep, skip_bad=skip_bad_files)
        yield from annotators.combine(files)


def _options(format: str | None, relations: Iterable[str], labels_as_entities: bool) -> ReadOptions:
    if format is not None:
        check_choice("input format", format, readable())
    named = [relations] if isinstance(relations, str) else relations
    return ReadOptions(relations=tuple(named), labels_as_entities=labels_as_entities)


@patient_collector()
def write(
    topics: Iterable[Topic], path: PathLike, *, format: str | None = None, singletons: str = "keep"
) -> None:
    """Write topics in the format of the path's extension. A failure leaves an old file intact.

    `singletons="drop"` leaves out the entities of one mention in a topic's own chains.
    """
    writer_for(path, format)
    write_lazily(unique_topics(topics), Path(path), format=format, singletons=singletons)


def write_lazily(
    topics: Iterable[Topic], path: Path, *, format: str | None = None, singletons: str = "keep"
) -> int:
    """As `write`, for topics that are checked already, a topic at a time if the format allows.

    Returns their number.
    """
    check_choice("value of singletons", singletons, ("keep", "drop"))
    chosen, losses, numbers = writer_for(path, format), Losses(), count()
    assert chosen.write is not None
    if singletons == "drop":
        topics = map(_without_singletons, topics)
    counted = (topic for topic, _ in zip(topics, numbers, strict=False))
    with replacing(path) as draft:
        given = cast(Sequence[Topic], counted) if chosen.writes_in_one_pass else list(counted)
        chosen.write(given, draft, losses)
    losses.report(path)
    return next(numbers)


def _without_singletons(topic: Topic) -> Topic:
    """A mention stays if a link needs it, as the parts of a plural do."""
    holder = chain_holder(topic)
    links = holder.links or ()
    linked = {span for k in links if k.antecedents for span in (k.mention, *k.antecedents)}
    lone = {cluster[0] for cluster in clusters_of(holder) if len(cluster) == 1} - linked
    if not lone:
        return topic
    kept = replace(
        holder,
        clusters=holder.clusters and tuple(c for c in holder.clusters if c[0] not in lone),
        links=holder.links and tuple(link for link in links if link.mention not in lone),
    )
    if not isinstance(kept, Topic):
        return replace(topic, annotations=(kept,))
    if kept.annotations or kept.mentions is None:
        return kept
    return replace(kept, mentions=tuple(span for span in kept.mentions if span not in lone))


def writer_for(path: PathLike, format: str | None) -> Format:
    """Also a check that can run before long work: it refuses whatever `write` could not write."""
    check_writable(Path(path))
    return output_format(Path(path), format)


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


def _read_files(
    found: Sequence[tuple[Path, Path | None]],
    format: str | None,
    options: ReadOptions,
    *,
    keep: Callable[[Iterable[Copy]], Sequence[Copy]],
    skip_bad: bool,
) -> list[annotators.File]:
    """Every file is tried, so that all the bad ones can be mended at once."""
    files, faults = [], []
    for path, folder in found:
        try:
            file = Input(path, options)
            own = _format_of(file, format)
            files.append(annotators.File(path, folder, keep(_copies(file, own)), own.holds_gold))
        except CrowdCorefError as error:
            if len(found) == 1:
                raise
            faults.append(str(error))
    if faults and not (skip_bad and files):
        way_out = ["mend them, or pass over them with --skip-bad-files"] * bool(files)
        title = f"{len(faults)} of {len(found)} files cannot be read"
        raise CrowdCorefError("\n  ".join(["; ".join([title, *way_out]) + ":", *faults]))
    for fault in faults:
        warn(f"passed over {fault}")
    return files


def _copies(file: Input, format: Format) -> Iterator[Copy]:
    lines: dict[str, int] = {}
    path, losses = file.path, file.losses
    with at(path):
        for line, topic in track(format.read(file), f"Reading {path.name}", "topics"):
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


def _format_of(file: Input, name: str | None) -> Format:
    with at(file.path):
        if is_stream(file.path):
            raise CrowdCorefError("a pipe or device cannot be read; save its content to a file")
        if not file.start and len(file.head) < BYTES_TO_RECOGNISE:
            raise CrowdCorefError("the file is empty; check the export, or leave the file out")
        return input_format(file, name)
