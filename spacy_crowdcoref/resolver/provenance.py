"""Which mentions a resolver was trained on, so that their labels never return as evidence.

A mention is known by a checksum of the words around its start. That survives a new id, other
punctuation, and the cutting of a text into passages.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..data.records import Topic
from ..data.retokenising import letters
from .surface import Ints

UNSEEN = -1
_LETTERS_EACH_SIDE = 20


@dataclass(frozen=True)
class Provenance:
    # Sorted, each with the fold that holds its mention. That fold's head was not trained on it.
    checksums: Ints
    folds: Ints

    def folds_of(self, task: Topic) -> Ints:
        """Each mention's fold, or UNSEEN."""
        wanted = checksums_of(task)
        found = np.searchsorted(self.checksums, wanted).clip(max=len(self.checksums) - 1)
        return np.where(self.checksums[found] == wanted, self.folds[found], UNSEEN)


def provenance_of(tasks: Sequence[Topic], folds: Sequence[Ints]) -> Provenance:
    checksums, first = np.unique(np.concatenate(list(map(checksums_of, tasks))), return_index=True)
    return Provenance(checksums, np.concatenate(folds)[first])


def checksums_of(task: Topic) -> Ints:
    words = list(map(letters, task.tokens))
    text, offsets = "".join(words), [0, *accumulate(map(len, words))]
    starts = (offsets[start] for start, _ in task.mentions or ())
    around = (text[max(s - _LETTERS_EACH_SIDE, 0) : s + _LETTERS_EACH_SIDE] for s in starts)
    return np.array([zlib.crc32(context.encode()) for context in around], dtype=np.int64)
