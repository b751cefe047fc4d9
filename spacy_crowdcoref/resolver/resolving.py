"""Adding readings to topics, whichever resolver is named. Only a trained one loads torch."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from itertools import tee
from pathlib import Path

from ..data.kinds import is_linking
from ..data.readings import Reading, with_reading
from ..data.records import Topic, named, unchecked_replace
from ..embeddings.encoder import PRECISIONS, portable_name
from ..errors import CrowdCorefError, check_choice, show, show_some, warn
from ..runtime.progress import track
from ..runtime.workers import THIS_PROCESS, Workers, batches
from .custom import Function, FunctionResolver, load_function, read_chains
from .folder import ENGLISH, SHIPPED, Saved, read_folder

ResolverName = str | os.PathLike[str] | Function

# Short topics go to the encoder together. An interrupted run loses at most one such batch.
_TOKENS_PER_BATCH = 2000


@dataclass(frozen=True)
class Resolver:
    """A checked choice of resolver, which is loaded on first use in each process."""

    # A trained resolver, a function, a Python file with a function's name, or a file of chains.
    source: Saved | Function | tuple[Path, str] | Path
    _: KW_ONLY
    encoder: str | None = None
    precision: str | None = None
    device: str | None = None
    # Whether a trained resolver keeps its readings on disk, so that a run can be resumed.
    caches: bool = True

    def __call__(self, tasks: Sequence[Topic | None]) -> list[Reading | None]:
        wanted = [task for task in tasks if task is not None]
        readings = iter(self._loaded(wanted) if wanted else ())
        return [None if task is None else next(readings) for task in tasks]

    @cached_property
    def _loaded(self) -> Callable[[Sequence[Topic]], Sequence[Reading | None]]:
        source = self.source
        if isinstance(source, Saved):
            from .trained import TrainedResolver

            return TrainedResolver(
                source,
                encoder=self.encoder,
                precision=self.precision,
                device=self.device,
                caches=self.caches,
            )
        if isinstance(source, Path):
            return partial(read_chains, source)
        if isinstance(source, tuple):
            return FunctionResolver(f"{source[0].name}:{source[1]}", load_function(*source))
        return FunctionResolver(getattr(source, "__name__", "function"), source)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_loaded"}


def check_resolver(
    resolver: ResolverName | Saved,
    *,
    encoder: str | None = None,
    precision: str | None = None,
    device: str | None = None,
) -> Resolver:
    source = resolver if callable(resolver) or isinstance(resolver, Saved) else _located(resolver)
    if precision is not None:
        check_choice("precision", precision, PRECISIONS)
    options = {"encoder": encoder, "precision": precision, "device": device}
    if not isinstance(source, Saved) and (idle := [name for name in options if options[name]]):
        warn(f"this resolver has no encoder of ours, so {' and '.join(idle)} had no effect on it")
    encoder = encoder and portable_name(encoder)
    return Resolver(source, encoder=encoder, precision=precision, device=device)


def add_readings(
    topics: Iterable[Topic],
    resolver: ResolverName | Resolver,
    *,
    precision: str | None = None,
    device: str | None = None,
    workers: Workers = THIS_PROCESS,
) -> Iterator[Topic]:
    """The topics in their order, each with a new reading in place of any that it had."""
    if not isinstance(resolver, Resolver):
        resolver = check_resolver(resolver, precision=precision, device=device)
    source = resolver.source
    if not isinstance(source, Saved | tuple):
        # A file of chains is only looked up, and a function in memory may not survive pickling.
        workers = THIS_PROCESS
    size = _TOKENS_PER_BATCH if isinstance(source, Saved) else 1
    if isinstance(source, Path):
        size = sys.maxsize  # its topics are paired with all of ours at once
    kept, sent = tee(batches(topics, lambda topic: len(topic.tokens), size))
    results = workers.map(resolver, (list(map(task_of, batch)) for batch in sent))
    pairs = (pair for both in zip(kept, results, strict=True) for pair in zip(*both, strict=True))
    unread, count = [], 0
    for topic, reading in track(pairs, "Resolving", "topics"):
        if not is_linking(topic):
            count += 1
            unread += [topic.id] if reading is None else []
        yield with_reading(topic, reading)
    if unread and len(unread) == count > 1:
        raise CrowdCorefError(
            f"the resolver gave chains for none of the topics, whose ids are {show_some(unread)}"
        )
    if unread:
        warn(f"the resolver gave no chains for {show_some(unread)}, so no reading was added there")


def task_of(topic: Topic) -> Topic | None:
    """What a resolver may see: the text and the sorted mentions, and nobody's answers.

    None for a linking task, whose excerpts would be misread as one running text.
    """
    if is_linking(topic):
        return None
    mentions: Iterable[tuple[int, int]] | None = topic.mentions
    if mentions is None:
        if not (topic.annotations or topic.clusters is not None or topic.links is not None):
            raise CrowdCorefError(
                f"topic {show(topic.id)} has no mentions to resolve; find them with "
                "`crowdcoref mentions`, or put `crowdcoref_mentions` first in the pipeline"
            )
        mentions = named(topic).union(*map(named, topic.annotations))
    changes = {"mentions": tuple(sorted(mentions)), "clusters": None, "links": None}
    return with_reading(unchecked_replace(topic, annotations=(), **changes), None)


def _located(resolver: str | os.PathLike[str]) -> Saved | tuple[Path, str] | Path:
    if not isinstance(resolver, str | os.PathLike):
        raise CrowdCorefError(f"a resolver must be a name, path or function, not {show(resolver)}")
    # A Path is always a path, and so is "./english".
    if resolver == ENGLISH:
        return read_folder(SHIPPED)
    file, _, function = os.fspath(resolver).rpartition(":")
    path = Path(file if file.endswith(".py") else resolver)
    if not os.fspath(resolver) or not path.exists():
        raise CrowdCorefError(
            f"resolver {show(str(path), 200)} is no file or folder; use {ENGLISH}, a folder from "
            "`crowdcoref train-resolver`, FILE.py:FUNCTION or a file of chains"
        )
    if path.suffix == ".py" and not file.endswith(".py"):
        raise CrowdCorefError(f"{path}: name the function too, as {path}:FUNCTION")
    if file.endswith(".py"):
        return path.resolve(), function
    return read_folder(path) if path.is_dir() else path
