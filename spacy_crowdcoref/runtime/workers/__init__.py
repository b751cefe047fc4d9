"""Where work runs: in this process, in local processes or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from ...errors import CrowdCorefError, show
from .base import THIS_PROCESS, Workers, batches

__all__ = ["THIS_PROCESS", "Workers", "batches", "open_workers"]


@contextmanager
def open_workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Workers]:
    if type(jobs) is not int or not (jobs >= 1 or jobs == -1):
        raise CrowdCorefError(f"jobs must be 1 or more, or -1 for all cores, not {show(jobs)}")
    with closing(_workers(jobs, scheduler)) as workers:
        yield workers


def _workers(jobs: int, scheduler: str | None) -> Workers:
    if scheduler is None:
        if jobs == 1:
            return THIS_PROCESS
        from .local import LocalProcesses

        return LocalProcesses(jobs)
    if jobs != 1:
        raise CrowdCorefError("give jobs or a scheduler, not both")
    try:
        from .cluster import Cluster
    except ImportError as error:
        raise CrowdCorefError(
            "a scheduler needs Dask; run: pip install 'spacy-crowdcoref[dask]'"
        ) from error
    return Cluster(scheduler)
