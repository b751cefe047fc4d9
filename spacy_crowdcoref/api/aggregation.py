"""Aggregating and training on records, for scripts and for the command line."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..aggregators.catalogue import DEFAULT_METHOD, configure, create, short_name
from ..data.fields import as_id
from ..data.records import Topic, unique_topics
from ..data.reviews import marked_trusted
from ..embeddings.user_vectors import VectorSource
from ..engine.engine import USER_VECTORS, Engine, Prepared
from ..engine.prediction import apply_to_batches, apply_to_prepared, in_batches
from ..errors import CrowdCorefError, show_some, warn
from ..formats.common.files import PathLike
from ..runtime.collector import patient_collector
from ..runtime.spool import Spool
from ..runtime.workers import THIS_PROCESS, Workers, open_workers
from ..web.display import topics_html

Vectors = PathLike | Mapping[str, Any]

_NO_LABELS = (
    "no topic has crowd labels, so every mention stays a singleton; give records with "
    "'annotations', or several annotators' files that have the same topic ids"
)


class Consensus(list[Topic]):
    """The results, in the order of the input, with what was learned about the annotators."""

    def __init__(self, results: Iterable[Topic], reliability: dict[str, dict[str, float]]) -> None:
        super().__init__(results)
        self.reliability = reliability

    def _repr_html_(self) -> str:
        return topics_html(self)


def aggregate(
    topics: Iterable[Topic],
    *,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    model: PathLike | None = None,
    encoder: PathLike | None = None,
    vectors: Vectors | None = None,
    trusted: Iterable[str] = (),
    seed: int = 0,
    precision: str | None = None,
    device: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Consensus:
    """Merge each topic's annotations into clusters and links.

    Without `model`, a trained pipeline, the method is first fitted on these topics. `vectors`
    gives each topic id an array of token vectors, in place of an `encoder`. Embedding and
    prediction run on `jobs` local processes, or on the Dask cluster at the address `scheduler`.
    """
    with patient_collector(), open_workers(jobs, scheduler) as workers:
        engine, prepared = prepare(
            topics, method, options, model, encoder, vectors, trusted, precision, device, workers
        )
        if not len(prepared.votes.mention):
            warn(_NO_LABELS)
        elif model is None:
            engine.fit(prepared, seed)
        if workers is THIS_PROCESS:
            results = engine.apply(prepared)
        else:
            results = apply_to_prepared(engine, prepared, workers)
    return Consensus(results, engine.aggregator.reliability())


@contextmanager
def applying(
    topics: Iterable[Topic],
    model: PathLike,
    *,
    method: str | None,
    options: Mapping[str, Any] | None,
    encoder: PathLike | None,
    vectors: Vectors | None,
    trusted: Iterable[str],
    precision: str | None,
    device: str | None,
    jobs: int,
    scheduler: str | None,
) -> Iterator[Iterator[Topic]]:
    """A trained model's results one by one, for checked topics that are never all in memory.

    They are first read through to a temporary file. That finds bad input before the long work,
    and a mark of trust in the last topic holds for the first.
    """
    engine = _engine(method, options, model, encoder, vectors, precision, device)
    source = None if vectors is None else VectorSource(vectors)
    crowd = _Crowd()
    with open_workers(jobs, scheduler) as workers, closing(Spool()) as spool:
        parts = spool.keep(map(crowd.note, in_batches(engine, topics)))
        engine = _trusting(engine, trusted, crowd.annotators).trusting_marked(crowd.marked)
        if not crowd.has_labels:
            warn(_NO_LABELS)
        yield apply_to_batches(engine, parts, source, workers)


def train(
    topics: Iterable[Topic],
    output: Path,
    *,
    language: str,
    method: str | None,
    options: Mapping[str, Any] | None,
    encoder: PathLike | None,
    vectors: Vectors | None,
    trusted: Iterable[str],
    seed: int,
    precision: str | None = None,
    device: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> None:
    from ..pipeline import saved

    saved.check_destination(output)
    nlp = saved.blank_pipeline(language)
    with open_workers(jobs, scheduler) as workers:
        engine, prepared = prepare(
            topics, method, options, None, encoder, vectors, trusted, precision, device, workers
        )
    if workers is not THIS_PROCESS and not engine.uses_transformer:
        warn("without an encoder, training has no work for other processes, and runs in this one")
    engine.fit(prepared, seed)
    saved.save(engine, nlp, output)


def prepare(
    topics: Iterable[Topic],
    method: str | None,
    options: Mapping[str, Any] | None,
    model: PathLike | None,
    encoder: PathLike | None,
    vectors: Vectors | None,
    trusted: Iterable[str],
    precision: str | None = None,
    device: str | None = None,
    workers: Workers = THIS_PROCESS,
) -> tuple[Engine, Prepared]:
    checked = unique_topics(topics)
    engine = _engine(method, options, model, encoder, vectors, precision, device)
    engine = _trusting(engine, trusted, _annotators_of(checked))
    source = VectorSource({} if vectors is None else vectors)
    by_position = None if vectors is None else lambda position: source[checked[position].id]
    return engine, engine.prepare(checked, by_position, workers)


def _engine(
    method: str | None,
    options: Mapping[str, Any] | None,
    model: PathLike | None,
    encoder: PathLike | None,
    vectors: Vectors | None,
    precision: str | None,
    device: str | None,
) -> Engine:
    if model is None:
        engine = Engine(create(configure(method or DEFAULT_METHOD, options)))
    else:
        engine = _load_model(model, method, options)
    if vectors is not None:
        if encoder not in (None, USER_VECTORS):
            raise CrowdCorefError("give an encoder or vectors, not both")
        encoder = USER_VECTORS
    engine = replace(
        engine,
        encoder=engine.encoder if encoder is None else os.fspath(encoder),
        precision=engine.precision if precision is None else precision,
        device=engine.device if device is None else device,
    )
    if not engine.uses_transformer and (precision, device) != (None, None):
        raise CrowdCorefError(
            "precision and device are an encoder's, and none is used; leave them out"
        )
    return engine


def _load_model(model: PathLike, method: str | None, options: Mapping[str, Any] | None) -> Engine:
    from ..pipeline import saved

    engine = saved.load(model)
    trained = short_name(engine.aggregator.name)
    if options or short_name(method or trained) != trained:
        raise CrowdCorefError(
            f"{model}: a model brings its own method ({trained}) and options; leave them out"
        )
    return engine


def _trusting(engine: Engine, names: Iterable[str], present: set[str]) -> Engine:
    wanted = {
        as_id(n, "a trusted annotator") for n in ([names] if isinstance(names, str) else names)
    }
    if absent := wanted - present:
        raise CrowdCorefError(
            f"trusted annotator {show_some(sorted(absent))} is in no topic; "
            f"the annotators are {show_some(sorted(present), 8) or 'none'}"
        )
    return replace(engine, trusted=sorted({*engine.trusted, *wanted}))


def _annotators_of(topics: Iterable[Topic]) -> set[str]:
    return {annotation.annotator for topic in topics for annotation in topic.annotations}


@dataclass
class _Crowd:
    """What no single batch can tell."""

    annotators: set[str] = field(default_factory=set)
    marked: set[str] = field(default_factory=set)
    has_labels: bool = False

    def note(self, topics: list[Topic]) -> list[Topic]:
        self.annotators |= _annotators_of(topics)
        self.marked |= marked_trusted(topics)
        self.has_labels |= any(a.clusters or a.links for t in topics for a in t.annotations)
        return topics
