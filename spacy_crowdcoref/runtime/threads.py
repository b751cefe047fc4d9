"""Work on several cores. NumPy and SciPy let other threads run while they compute."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# The Python between two array operations runs on one core, so more threads would only queue.
_MOST_THREADS = 4


def spread(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The results, in the items' order. No thread outlives the call, so forking stays safe."""
    threads = min(len(items), _cores(), _MOST_THREADS)
    if threads < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
