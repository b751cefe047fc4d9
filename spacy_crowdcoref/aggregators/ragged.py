"""Array operations on groups of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .votes import Bools, Floats, Ints

# Keys under this many times their number are quicker to look up in a table than to sort.
_DENSE_RANGE = 4


def starts_of(sizes: Ints) -> Ints:
    """Where each of some consecutive groups starts."""
    return np.cumsum(sizes) - sizes


def expand(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Every position in some ranges, as the range that it is in and the position."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - starts_of(sizes))[owner]


def sums(group: Ints, values: Floats | Bools, groups: int) -> Floats:
    return np.bincount(group, values, groups).astype(float, copy=False)


def maxima(group: Ints, values: Floats, groups: int) -> Floats:
    highest = np.full(groups, -np.inf)
    np.maximum.at(highest, group, values)
    return highest


def group_by(keys: Ints) -> tuple[Ints, Ints]:
    """The first row with each distinct key, in the keys' order, and each row's group."""
    if len(keys) and keys.max() < _DENSE_RANGE * len(keys) and keys.min() >= 0:
        group, count = ranks(keys)
        first = np.full(count, len(keys))
        np.minimum.at(first, group, np.arange(len(keys)))
        return first, group
    # Keys mostly come nearly in order, and a stable sort makes use of that.
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    is_first = np.ones(len(keys), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    group = np.empty(len(keys), dtype=np.int64)
    group[order] = np.cumsum(is_first) - 1
    return order[np.flatnonzero(is_first)], group


def ranks(values: NDArray[np.integer[Any]]) -> tuple[Ints, int]:
    """Each small number's place among the distinct ones, without sorting, and how many they are."""
    values = values.astype(np.int64, copy=False)
    is_there = np.zeros(values.max(initial=0) + 1, dtype=bool)
    is_there[values] = True
    there = np.flatnonzero(is_there)
    place = np.empty(len(is_there), dtype=np.int64)
    place[there] = np.arange(len(there))
    return place[values], len(there)


def roots(parent: Ints) -> Ints:
    """Where following `parent` from each row ends: at a row that is its own parent."""
    while not np.array_equal(parent, further := parent[parent]):
        parent = further
    return parent


def cuts(starts: Ints, size: int) -> list[int]:
    """Which of some rising starts, the last being the end, divide it into even pieces of up to
    about `size`."""
    pieces = -(-starts[-1] // size)
    wanted = np.arange(1, pieces) * starts[-1] // max(pieces, 1)
    return sorted({0, *np.searchsorted(starts, wanted).tolist(), len(starts) - 1})


def softmax(group: Ints, scores: Floats, groups: int) -> Floats:
    """Normalised within each group, which needs one finite score."""
    weights = np.exp(scores - maxima(group, scores, groups)[group])
    return np.asarray(weights / sums(group, weights, groups)[group])


def find(keys: Ints, wanted: Ints) -> tuple[Ints, Bools]:
    """Where each wanted key is among sorted keys, and whether it is there."""
    if not len(keys):
        return np.zeros_like(wanted), np.zeros(len(wanted), dtype=bool)
    place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return place, keys[place] == wanted
