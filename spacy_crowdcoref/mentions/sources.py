"""What mentions are found in: text files, folders of them, JSONL with `text`, or tokens."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..data.fields import as_id, as_object, check_unicode
from ..data.limits import FILE_SIZE, check_size
from ..data.records import Topic
from ..data.source import SOURCE
from ..doc.docbin import read_with_docs
from ..errors import CrowdCorefError, at, show, warn
from ..formats.common import jsonfile
from ..formats.common.files import encoding_of, id_from_name, open_bytes
from ..io.corpus import read

TEXT = "text"
_TEXT_SUFFIXES = {"", ".txt", ".text", ".md"}
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}


@dataclass(frozen=True)
class Text:
    id: str
    text: str
    meta: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Source:
    """One topic: its documents as raw texts, or else `task`, which has its tokens already."""

    place: str
    id: str
    texts: list[Text] = field(default_factory=list)
    task: Topic | None = None
    # A DocBin's Doc, with whatever tags and spans it came with.
    doc: Doc | None = None


def read_sources(paths: Iterable[Path], format: str | None = None) -> list[Source]:
    sources: dict[str, Source] = {}
    for source in (source for path in paths for source in _sources(path, format)):
        if source.id in sources:
            raise CrowdCorefError(
                f"{source.place}: duplicate topic id {show(source.id)}, first seen in "
                f"{sources[source.id].place}; rename one"
            )
        sources[source.id] = source
    if not sources:
        raise CrowdCorefError("the input holds no text; check the files")
    return list(sources.values())


def _sources(path: Path, format: str | None) -> Iterator[Source]:
    if path.is_dir():
        yield from _folder(path, format)
    elif _is_text(path, format):
        yield from (Source(str(path), text.id, [text]) for text in _texts([path]))
    elif format in (None, "jsonl") and _holds_raw_records(path):
        yield from _records(path)
    elif format == "spacy" or (format is None and path.suffix == ".spacy"):
        yield from _docs(path)
    else:
        for topic in read(path, format=format):
            yield Source(str(path), topic.id, task=_task(topic))


def _folder(folder: Path, format: str | None) -> Iterator[Source]:
    """A folder of texts is one topic. Beside subfolders, each text is a topic of its own."""
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    if not entries:
        raise CrowdCorefError(f"{folder}: the folder holds no files; check the path")
    if not any(entry.is_dir() for entry in entries):
        files = [entry for entry in entries if _is_text(entry, format)]
        if texts := list(_texts(files)):
            yield Source(str(folder), folder.resolve().name, texts)
        entries = [entry for entry in entries if entry not in files]
    for entry in entries:
        yield from _sources(entry, format)


def _plain_name(path: Path) -> Path:
    return Path(path.name.removesuffix(".gz"))


def _is_text(path: Path, format: str | None) -> bool:
    return format == TEXT if format else _plain_name(path).suffix.lower() in _TEXT_SUFFIXES


def _texts(files: Iterable[Path]) -> Iterator[Text]:
    for path in files:
        with at(path), open_bytes(path) as stream:
            data = stream.read(FILE_SIZE + 1)
            check_size(len(data), FILE_SIZE, "the file's size")
            try:
                text = data.decode(encoding_of(data))
            except UnicodeDecodeError as error:
                line = data.count(b"\n", 0, error.start) + 1
                raise CrowdCorefError(f"line {line}: is not UTF-8; save it as UTF-8") from None
        if text.strip():
            yield Text(_plain_name(path).stem, text)
        else:
            warn(f"{path}: is empty, and was left out")


def _holds_raw_records(path: Path) -> bool:
    if _plain_name(path).suffix.lower() not in _JSON_SUFFIXES:
        return False
    with at(path):
        for _, keys in jsonfile.parsed(path, lambda record, _: set(record)):
            return keys.isdisjoint({"tokens", "sentences", "clusters", "data"})
    return False


def _records(path: Path) -> Iterator[Source]:
    def parse(record: Mapping[str, Any], place: int) -> tuple[str | None, Text]:
        text, name, topic = (record.get(key) for key in ("text", "id", "topic"))
        if not isinstance(text, str):
            raise CrowdCorefError(f"'text' must be a string, not {show(text)}")
        check_unicode(text, "'text'")
        meta = {k: v for k, v in record.items() if k not in ("text", "id", "topic", "meta")}
        meta |= as_object(record.get("meta") or {}, "'meta'")
        name = id_from_name(path, place) if name is None else as_id(name, "'id'")
        return None if topic is None else as_id(topic, "'topic'"), Text(name, text, meta or None)

    groups: dict[str | int, Source] = {}
    with at(path):
        for place, (line, (topic, text)) in enumerate(jsonfile.parsed(path, parse)):
            if text.text.strip():
                source = Source(f"{path}: line {line}", topic or text.id)
                groups.setdefault(topic or place, source).texts.append(text)
            else:
                warn(f"{path}: line {line}: the text is empty, and was left out")
    yield from groups.values()


def _docs(path: Path) -> Iterator[Source]:
    with at(path):
        for number, topic, doc in read_with_docs(path):
            yield Source(f"{path}: Doc {number}", topic.id, task=_task(topic), doc=doc)


def _task(topic: Topic) -> Topic:
    """Without labels, and without the original file's lines, which may hold gold."""
    extra = {key: value for key, value in (topic.extra or {}).items() if key != SOURCE}
    return replace(topic, annotations=(), clusters=None, links=None, extra=extra or None)
