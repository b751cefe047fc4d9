"""Large objects that are worked on side by side, again and again, and stay where they were made.

Threads take turns at the Python between array operations, and on some virtual machines two are no
faster than one. Forked processes run freely, and get their input without a copy. But a fork is safe
only on Linux and in a program that we own, so everywhere else threads do the work.
"""

import multiprocessing
import pickle
import signal
import sys
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, Generic, TypeVar

from ..errors import CrowdCorefError
from .threads import cores_for, spread

K = TypeVar("K")
R = TypeVar("R")
T_co = TypeVar("T_co", covariant=True)

# Most waits are shorter than this. A virtual machine's host may put two cores that keep waking each
# other on one real core, so a process does not sleep through such a wait.
_SECONDS_AWAKE = 0.2
_ITEMS_PER_TURN = 256

_may_fork = ContextVar("may_fork", default=False)


@contextmanager
def forking() -> Iterator[None]:
    token = _may_fork.set(sys.platform == "linux")
    try:
        yield
    finally:
        _may_fork.reset(token)


def mapped(function: Callable[[K], R], items: Iterable[K]) -> Iterator[R]:
    """`map`, with a long sequence shared out among processes where that is allowed."""
    if not isinstance(items, Sequence) or (step := _processes(len(items) // _ITEMS_PER_TURN)) == 1:
        yield from map(function, items)
        return
    shards = Shards(lambda first: map(function, items[first::step]), range(step))
    for _ in range(0, len(items), step * _ITEMS_PER_TURN):
        yield from _interleaved(shards.map(_one_turn))


def _one_turn(results: Iterator[R]) -> list[R]:
    return list(islice(results, _ITEMS_PER_TURN))


def _processes(jobs: int) -> int:
    return cores_for(jobs) if _may_fork.get() else 1


def _interleaved(parts: Sequence[list[R]]) -> list[R]:
    whole: list[Any] = [None] * sum(map(len, parts))
    for first, part in enumerate(parts):
        whole[first :: len(parts)] = part
    return whole


class Shards(Generic[T_co]):
    """What `make` makes of each key. Any processes end when this object goes."""

    def __init__(self, make: Callable[[K], T_co], keys: Sequence[K]) -> None:
        step = _processes(len(keys))
        self._children: list[_Child] = []
        weakref.finalize(self, _end, self._children)
        for first in range(1, step):
            self._children.append(_Child(make, keys[first::step]))
        self._own = self._here(make, keys[::step])

    def map(self, function: Callable[[T_co], R]) -> list[R]:
        """The results, in the keys' order. The function and its results must pickle."""
        for child in self._children:
            child.send(function)
        parts = [self._here(function, self._own)]
        for child in self._children:
            if isinstance(answer := child.receive(), Exception):
                raise answer
            parts.append(answer)
        return _interleaved(parts)

    def _here(self, function: Callable[[K], R], items: Sequence[K]) -> list[R]:
        return list(map(function, items)) if self._children else spread(function, items)


class _Child:
    """A process that holds some items, and answers each function with its results on them.

    The two sides take turns to write a message to one file, and a pipe says when it is there. A
    large message in the pipe itself would put the writer to sleep.
    """

    def __init__(self, make: Callable[[K], Any], keys: Sequence[K]) -> None:
        self._message = TemporaryFile(buffering=0)  # noqa: SIM115 - closed in `end`
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=self._serve, args=(make, keys, theirs), daemon=True
        )
        with theirs:
            self._process.start()

    def send(self, message: object) -> None:
        self._message.seek(0)
        pickle.dump(message, self._message, pickle.HIGHEST_PROTOCOL)
        with _noticing_an_end():
            self._pipe.send_bytes(b"")

    def receive(self) -> Any:
        deadline = time.monotonic() + _SECONDS_AWAKE
        with _noticing_an_end():
            while not self._pipe.poll() and time.monotonic() < deadline:
                pass
            self._pipe.recv_bytes()
        self._message.seek(0)
        return pickle.load(self._message)

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()
        self._message.close()

    def _serve(self, make: Callable[[K], Any], keys: Sequence[K], pipe: Any) -> None:
        # Ctrl-C is the parent's to handle. If it dies, the pipe closes, and that ends this process.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._pipe.close()
        self._pipe = pipe
        items = _attempt(make, keys)
        with suppress(CrowdCorefError):
            while function := self.receive():
                self.send(items if isinstance(items, Exception) else _attempt(function, items))


def _attempt(function: Callable[[K], R], items: Sequence[K]) -> list[R] | Exception:
    try:
        return list(map(function, items))
    except Exception as error:
        return error


@contextmanager
def _noticing_an_end() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise CrowdCorefError(
            "a helper process was killed, perhaps for lack of memory; split the input"
        ) from None


def _end(children: Sequence[_Child]) -> None:
    for child in children:
        child.end()
