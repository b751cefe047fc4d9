"""Keeps Python's garbage collector from searching a corpus's records again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_PER_COLLECTION = 100_000


@contextmanager
def patient_collector() -> Iterator[None]:
    """Records hold no cycles, and searching millions of them for some can double a run's time.

    Only the call that raised the threshold lowers it, so calls may nest, or overlap in threads.
    """
    usual = gc.get_threshold()
    # A threshold of 0 turns collection off.
    raises = 0 < usual[0] < _OBJECTS_PER_COLLECTION
    if raises:
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        if raises:
            gc.set_threshold(*usual)
