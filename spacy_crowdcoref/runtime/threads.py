"""Work on several cores. NumPy and SciPy let other threads run while they compute."""

import os
from collections import deque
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
    waiting, results = deque(enumerate(items)), {}

    def work() -> None:
        try:
            while taken := _next_of(waiting):
                results[taken[0]] = function(taken[1])
        finally:
            waiting.clear()  # a failure, or Ctrl-C, stops the others too

    # The caller works too: only it can use again the memory that it has freed.
    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(work) for _ in range(threads - 1)]
        work()
    for helper in helpers:
        helper.result()
    return [results[place] for place in range(len(items))]


def _next_of(waiting: deque[T]) -> T | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
