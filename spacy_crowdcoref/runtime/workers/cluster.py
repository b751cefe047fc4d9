"""A Dask cluster that is already running. Dask gives a dead worker's tasks to the others."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker

from ...errors import CrowdCorefError, first_line, show, warn
from .base import Future, OtherProcesses


class _Client(Client):
    def start(self, **settings: Any) -> None:
        # Dask's own limit ends with connecting, and a dashboard's port then never answers.
        seconds = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        try:
            super().start(callback_timeout=seconds + 1, **settings)
        except BaseException:
            # Left half open, the client would hold up Python's exit for a minute.
            self.close()
            raise


class Cluster(OtherProcesses):
    def __init__(self, address: str) -> None:
        # Without an address, Dask would start a cluster of its own.
        if not isinstance(address, str) or not address.strip():
            raise CrowdCorefError(
                f"the scheduler must be an address like tcp://HOST:8786, not {show(address)}"
            )
        self._name = f"scheduler {show(address, 200)}"
        try:
            self._client = _Client(address, set_as_default=False)
        except Exception as error:  # the address, the connection and TLS each raise their own
            raise CrowdCorefError(
                f"{self._name}: cannot be reached ({first_line(error)}); "
                "give the address of a running Dask scheduler, like tcp://HOST:8786"
            ) from error
        if not self._client.nthreads():
            warn(f"{self._name}: has no workers yet; waiting for one")

    def submit(self, function: Callable[..., bytes], *arguments: Any) -> Future:
        # Sent by value, with our code sealed in bytes. So the scheduler need not have this package,
        # and a worker without it fails the task, where it would otherwise hang on reading it.
        def crowdcoref(sealed: bytes) -> Any:
            return pickle.loads(sealed)()

        sealed = pickle.dumps(partial(function, *arguments))
        future: Future = self._client.submit(crowdcoref, sealed, pure=False)
        return future

    def count(self) -> int:
        return max(len(self._client.nthreads()), 1)

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise CrowdCorefError(
                f"{self._name}: every worker that took one task died; see the workers' logs, "
                "and check that they have enough memory"
            ) from error
        except ImportError as error:
            raise CrowdCorefError(
                f"{self._name}: a worker lacks a package ({first_line(error)}); "
                "install spacy-crowdcoref on every worker"
            ) from error
        except (CancelledError, OSError, RuntimeError) as error:
            raise CrowdCorefError(
                f"{self._name}: the work was lost ({first_line(error)}); "
                "check that the cluster is still running"
            ) from error

    def close(self) -> None:
        self._client.close()
