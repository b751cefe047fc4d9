"""A temporary file for records that are needed again and need not stay in memory."""

import os
import pickle
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ..errors import CrowdCorefError
from .lazy import Lazy

T = TypeVar("T")


class Spool:
    """The file has no name, so only this process reads the pickles, and none outlives it."""

    def __init__(self) -> None:
        with _explained():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def keep(self, items: Iterable[T]) -> Sequence[T]:
        """Like `list`, until the spool is closed."""
        offsets = array("q")
        for item in items:
            with _explained():
                offsets.append(self._file.seek(0, os.SEEK_END))
                pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
        return Lazy(self._load, offsets)

    def _load(self, offset: int) -> Any:
        with _explained():
            self._file.seek(offset)
            return pickle.load(self._file)

    def close(self) -> None:
        # Closing would try again a write that has failed.
        with suppress(OSError):
            self._file.close()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CrowdCorefError(
            f"the temporary file failed: {error.strerror or error}; "
            "set TMPDIR to a folder with room for the corpus"
        ) from None
