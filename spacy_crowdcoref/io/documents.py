"""Writing the formats that have a file, or several, for each topic."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ..data.records import Topic
from ..errors import CrowdCorefError
from ..formats.common.files import check_writable, is_stream, replacing
from ..formats.common.format import DocumentWriter
from ..formats.common.losses import Losses

_LONGEST_NAME = 60


def is_folder(path: Path, writer: DocumentWriter) -> bool:
    return path.suffix.lower() != writer.extension and not is_stream(path)


def write(topics: Sequence[Topic], path: Path, writer: DocumentWriter, losses: Losses) -> None:
    """One topic may go to a named file. A folder gets files named after the topics."""
    if is_folder(path, writer):
        targets = [path / f"{name}{writer.extension}" for name in _file_names(topics, losses)]
    elif len(topics) == 1:
        targets = [path]
    else:
        raise CrowdCorefError(
            f"{path}: such a file holds one topic, and there are {len(topics)}; name a folder as "
            "the output, and the format with --to"
        )
    contents: dict[Path, bytes] = {}
    for topic, target in zip(topics, targets, strict=True):
        for extension, text in writer.files(topic, losses).items():
            content = text.encode(errors="replace")
            if extension == writer.extension:
                contents[target] = content
            elif _needs_writing(companion := target.with_suffix(extension), content, target):
                contents[companion] = content
    for file in contents:
        check_writable(file)
    for file, content in contents.items():
        with replacing(file) as draft:
            draft.write_bytes(content)


def _needs_writing(companion: Path, content: bytes, target: Path) -> bool:
    """Nobody named a companion as the output, so it replaces only an earlier one."""
    if not companion.is_file():
        return True
    if companion.read_bytes() == content:
        return False
    if not target.exists():
        raise CrowdCorefError(
            f"{companion}: holds another text, which {target.name} would replace; "
            "name another output"
        )
    return True


def _file_names(topics: Sequence[Topic], losses: Losses) -> list[str]:
    names: dict[str, str] = {}
    for topic in topics:
        name = plain = re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|]', "_", topic.id)[:_LONGEST_NAME]
        # Some file systems ignore case.
        for number in count(2):
            if name.casefold() not in names:
                break
            name = f"{plain}-{number}"
        names[name.casefold()] = name
        losses["ids that cannot be file names"] += name != topic.id
    return list(names.values())
