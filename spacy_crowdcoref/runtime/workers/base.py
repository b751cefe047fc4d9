"""Mapping a function over batches of work, here or elsewhere, with the same results."""

import pickle
import secrets
import threading
import traceback
import warnings
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Protocol, TypeVar

from ...errors import CrowdCorefError
from ...version import __version__
from ..collector import patient_collector

T = TypeVar("T")
R = TypeVar("R")

# Enough that one long topic does not leave the other workers idle.
_TASKS_AHEAD_PER_WORKER = 8


def batches(items: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Consecutive items, until their sizes reach the limit."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += max(size_of(item), 1)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Workers:
    """This process alone. Subclasses send the work away."""

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """The results in order. Items are taken only as results are."""
        return map(function, items)

    def close(self) -> None:
        """Give up whatever is still running."""


THIS_PROCESS = Workers()


class Future(Protocol):
    def result(self) -> Any: ...


class OtherProcesses(Workers, ABC):
    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        # Every task is whole, so that any worker can take over from one that died.
        job = (__version__, secrets.token_hex(), pickle.dumps(function))
        pending: deque[Future] = deque()
        for item in items:
            with self.explaining_failures():
                pending.append(self.submit(_run, *job, pickle.dumps(item)))
                is_full = len(pending) >= _TASKS_AHEAD_PER_WORKER * self.count()
            if is_full:
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def _result(self, future: Future) -> Any:
        with self.explaining_failures():
            outcome = future.result()
        result, messages = pickle.loads(outcome)
        for category, message in messages:
            warnings.warn(message, category, stacklevel=1)
        if isinstance(result, Exception):
            raise result
        return result

    @abstractmethod
    def submit(self, function: Callable[..., bytes], *arguments: Any) -> Future: ...

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Turns the loss of workers into an error that says what to do."""


# A Dask worker may have several threads, and neither models nor warning filters can be shared.
_one_at_a_time = threading.Lock()


def _run(version: str, job: str, function: bytes, item: bytes) -> bytes:
    """On a worker. An error is returned, so that only the loss of workers makes a task fail."""
    if version != __version__:
        message = f"a worker has spacy-crowdcoref {__version__}; install {version} on every worker"
        return pickle.dumps((CrowdCorefError(message), []))
    with _one_at_a_time, patient_collector(), warnings.catch_warnings(record=True) as caught:
        try:
            result = _function_of(job, function)(pickle.loads(item))
        except CrowdCorefError as error:
            result = error
        except Exception:  # as text, since a user's component may raise what cannot be pickled
            result = RuntimeError(f"on a worker:\n{traceback.format_exc()}")
    messages = [(w.category, str(w.message)) for w in caught]
    return pickle.dumps((result, messages))


@lru_cache(maxsize=1)
def _function_of(job: str, function: bytes) -> Any:
    """Kept with what it loads, such as a spaCy pipeline, for one job: files may change after it."""
    return pickle.loads(function)
