"""Progress bars for long work. The command line turns them on; library calls stay silent."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar, cast

T = TypeVar("T")

_SECONDS_BEFORE_SHOWING = 1.0
_enabled = ContextVar("progress", default=False)


@contextmanager
def showing_progress(enabled: bool) -> Iterator[None]:
    token = _enabled.set(enabled)
    try:
        yield
    finally:
        _enabled.reset(token)


def track(items: Iterable[T], description: str, unit: str) -> Iterable[T]:
    if not _enabled.get():
        return items
    from tqdm import tqdm

    bar = tqdm(items, desc=description, unit=f" {unit}", delay=_SECONDS_BEFORE_SHOWING, leave=False)
    return cast(Iterable[T], bar)
