"""Work on several cores. NumPy and SciPy let other threads run while they compute."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Much of the work around the arrays runs on one core, so more would gain little.
_MOST_CORES = 4


def spread(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The results, in the items' order. No thread outlives the call, so forking stays safe."""
    threads = cores_for(len(items))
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


def cores_for(jobs: int) -> int:
    if jobs < 2:
        return 1
    # Unlike `os`, it knows a container's quota.
    from loky import cpu_count

    return min(jobs, int(cpu_count()), _MOST_CORES)
