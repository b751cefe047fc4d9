"""A campaign's folder: its settings, its database and its own lessons."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, Self

from ..data.fields import as_object
from ..data.records import Topic
from ..errors import CrowdCorefError, at, show
from ..formats.common.files import numbered_lines, replacing
from . import database, topics
from .config import TEMPLATE, Config
from .database import Database

CONFIG, DATABASE = "campaign.toml", "campaign.db"
TUTORIAL, PRACTICE = "tutorial", "practice"
# A new campaign's budget allows this many extra annotations for each task.
_BUDGET_PER_TASK = 0.3


@dataclass(frozen=True)
class Campaign:
    path: Path
    config: Config
    # The organiser's own lessons, by file name.
    lessons: Mapping[str, Mapping[str, Any]]

    @classmethod
    def open(cls, path: Path) -> Self:
        if not (path / DATABASE).is_file():
            raise CrowdCorefError(
                f"{path}: holds no {DATABASE}; check the path, or run `crowdcoref campaign create`"
            )
        config = Config.read(path / CONFIG)
        own = [name for name in config.onboarding.lessons if name not in (TUTORIAL, PRACTICE)]
        campaign = cls(path, config, {name: _lesson(path, name) for name in own})
        with campaign.connected() as db, at(path / DATABASE):
            database.migrate(db)
        return campaign

    @classmethod
    def create(cls, path: Path, by_role: Mapping[str, Sequence[Topic]]) -> Self:
        budget = ceil(_BUDGET_PER_TASK * len(by_role[topics.TASK]))
        with _new_folder(path) as draft:
            text = TEMPLATE.read_text("utf-8").replace("\nbudget = 0\n", f"\nbudget = {budget}\n")
            (draft / CONFIG).write_text(text, "utf-8")
            database.create(draft / DATABASE)
            with cls.open(draft).connected() as db, database.writing(db):
                topics.add(db, topics.prepare(by_role))
        return cls.open(path)

    def owns(self, path: Path) -> bool:
        names = (CONFIG, DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", *self.lessons)
        return any(path.resolve() == (self.path / name).resolve() for name in names)

    def connect(self) -> Database:
        return database.connect(self.path / DATABASE)

    @contextmanager
    def connected(self) -> Iterator[Database]:
        """For a command, to which a damaged, locked or full database is bad input."""
        try:
            with closing(self.connect()) as db:
                yield db
        except sqlite3.DatabaseError as error:
            raise CrowdCorefError(f"{self.path / DATABASE}: cannot be used: {error}") from None

    def back_up(self, path: Path) -> None:
        """Copy one moment of the campaign to a folder that can itself be served."""
        with _new_folder(path) as draft:
            for name in (CONFIG, *self.lessons):
                shutil.copy(self.path / name, draft / name)
            (draft / DATABASE).touch(mode=0o600)
            with self.connected() as db, closing(sqlite3.connect(draft / DATABASE)) as copy:
                db.backup(copy)


@contextmanager
def _new_folder(path: Path) -> Iterator[Path]:
    if path.is_dir() and any(path.iterdir()):
        raise CrowdCorefError(f"{path}: is not empty; name a new folder")
    with replacing(path, folder=True) as draft:
        draft.mkdir()
        yield draft


def _lesson(folder: Path, name: str) -> Mapping[str, Any]:
    with at(f"{folder / CONFIG}: lesson {show(name)}"):
        if Path(name).name != name:
            raise CrowdCorefError("must be a file in the campaign's folder; copy it there")
        text = "\n".join(line for _, line in numbered_lines(folder / name))
        try:
            return as_object(json.loads(text), "a lesson")
        except (json.JSONDecodeError, RecursionError) as error:
            raise CrowdCorefError(f"is not valid JSON: {error}") from None
