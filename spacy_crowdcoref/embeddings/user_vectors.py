"""Token vectors that the user supplies: a NumPy `.npz` file with one array per topic id."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import CrowdCorefError, show
from ..formats.common.files import PathLike

_UNREADABLE = (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


class VectorSource:
    """Arrays by topic id, from a mapping or, one at a time, from a file."""

    def __init__(self, source: PathLike | Mapping[str, Any]) -> None:
        self._name = "vectors"
        if isinstance(source, str | os.PathLike):
            self._name = str(source)
            try:
                source = np.load(source, allow_pickle=False)
            except FileNotFoundError:
                raise CrowdCorefError(f"{self._name}: no such file; check the path") from None
            except _UNREADABLE:
                source = self._name
        if not isinstance(source, Mapping):
            raise CrowdCorefError(
                f"{self._name}: expected one array per topic id, as numpy.savez writes them"
            )
        self._arrays = source

    def __getitem__(self, topic_id: str) -> Any:
        try:
            return self._arrays[topic_id]
        except KeyError:
            raise CrowdCorefError(
                f"{self._name}: no array for topic {show(topic_id)}; add one under that id"
            ) from None
        except _UNREADABLE:
            raise CrowdCorefError(
                f"{self._name}: the array for topic {show(topic_id)} is damaged or is not numbers"
            ) from None
