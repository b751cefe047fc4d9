"""What an output may not replace. Every output is checked here, so no command has to ask."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import CrowdCorefError

_SQLITE_MAGIC = b"SQLite format 3\0"
_CAMPAIGN_DATABASE, _CAMPAIGN_SETTINGS = "campaign.db", "campaign.toml"
_PIPELINE_FILES = ("config.cfg", "meta.json", "tokenizer")
_CODE_AND_WEIGHTS = (".py", ".safetensors")
_MODEL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "vocab.txt", "vocab.json")


@dataclass
class _Command:
    # How often its arguments name each path. An output is named once, as the output.
    named: Counter[Path]
    opened: set[Path] = field(default_factory=set)

    def inputs(self, output: Path) -> Iterator[Path]:
        yield from self.opened
        yield from (path for path, times in self.named.items() if path != output or times > 1)


# Only a command protects its inputs: a program may well read a file, change it and write it back.
_command: ContextVar[_Command | None] = ContextVar("command", default=None)


@contextmanager
def protecting_inputs(named: Iterable[Path]) -> Iterator[None]:
    """Within this, no output replaces a file that has been opened, or named a second time."""
    token = _command.set(_Command(Counter(map(real_path, named))))
    try:
        yield
    finally:
        _command.reset(token)


def note_input(path: Path) -> None:
    if (command := _command.get()) is not None:
        command.opened.add(real_path(path))


def real_path(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError):  # a loop of links, which fails with its cause when opened
        return path.absolute()


def check_replaceable(path: Path) -> None:
    target = real_path(path)
    if work := _other_work(target):
        raise CrowdCorefError(f"{path}: is {work}, which would be lost; name another output")
    if not target.exists():
        return
    if Path.cwd().is_relative_to(target):
        raise CrowdCorefError(
            f"{path}: is or holds the current folder, which cannot be replaced; name a new folder"
        )
    command = _command.get()
    for used in command.inputs(target) if command else ():
        if used.exists() and used.samefile(target):
            raise CrowdCorefError(
                f"{path}: is also an input, which would be lost; name another output"
            )
        if used.exists() and used.is_relative_to(target):
            raise CrowdCorefError(
                f"{path}: holds the input {used.relative_to(target)}, which would be lost; "
                "name another output"
            )


def _other_work(path: Path) -> str | None:
    """What the file is, if it is nothing that a command writes as a single file."""
    if path.name.startswith(f"{_CAMPAIGN_DATABASE}-") and _is_campaign(path.parent):
        return "part of a campaign's database"
    if not path.is_file():
        return None
    if _is_campaign(path.parent) and _belongs_to_campaign(path):
        return "part of a campaign"
    with suppress(OSError), path.open("rb") as stream:
        if stream.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC:
            return "a database"
    in_root = path.name in _PIPELINE_FILES and _is_pipeline(path.parent)
    if in_root or any(map(_is_pipeline, path.parents[1:3])):
        return "part of a saved pipeline"
    if path.name in _MODEL_FILES and any(path.parent.glob("*.safetensors")):
        return "part of a saved model"
    return "code or a model's weights" if path.suffix in _CODE_AND_WEIGHTS else None


def _is_campaign(folder: Path) -> bool:
    return (folder / _CAMPAIGN_DATABASE).is_file() and (folder / _CAMPAIGN_SETTINGS).is_file()


def _belongs_to_campaign(path: Path) -> bool:
    """Its database, its settings, or a lesson that the settings name."""
    if path.name in (_CAMPAIGN_DATABASE, _CAMPAIGN_SETTINGS):
        return True
    settings = (path.parent / _CAMPAIGN_SETTINGS).read_text("utf-8", errors="replace")
    return any(f"{quote}{path.name}{quote}" in settings for quote in "\"'")


def _is_pipeline(folder: Path) -> bool:
    return all((folder / name).exists() for name in ("config.cfg", "meta.json", "vocab"))
