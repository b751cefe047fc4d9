"""Applying a fitted engine batch by batch, so that a corpus can stream, or be shared out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..aggregators.votes import Floats
from ..data.records import Topic
from ..embeddings.user_vectors import VectorSource
from ..errors import CrowdCorefError
from ..runtime.progress import track
from ..runtime.workers import Workers, batches
from .engine import Engine, Prepared
from .settings import NO_ENCODER

# Batches must not depend on the number of workers: other batches would round sums differently.
TOKENS_PER_BATCH = 20_000
# With an encoder a token costs far more time, and with vectors far more memory.
TOKENS_PER_BATCH_WITH_CONTEXT = 2_000


@dataclass(frozen=True)
class _Batch:
    topics: Sequence[Topic]
    # The user's token vectors for each topic, or the error to raise if it turns out to need them.
    vectors: Sequence[Any] | None = None
    # The mentions' vectors, if fitting has computed them already.
    context: Floats | None = None


def in_batches(engine: Engine, topics: Iterable[Topic]) -> Iterator[list[Topic]]:
    bare = engine.encoder_name == NO_ENCODER
    limit = TOKENS_PER_BATCH if bare else TOKENS_PER_BATCH_WITH_CONTEXT
    return batches(topics, lambda topic: len(topic.tokens), limit)


def apply_to_batches(
    engine: Engine, parts: Iterable[Sequence[Topic]], vectors: VectorSource | None, workers: Workers
) -> Iterator[Topic]:
    """The results in order. The engine must trust whoever is marked as trusted in any part."""
    work = (
        _Batch(part, None if vectors is None else [_vectors_of(t, vectors) for t in part])
        for part in track(parts, "Aggregating", "batches")
    )
    for results in workers.map(partial(_apply, engine.portable()), work):
        yield from results


def apply_to_prepared(engine: Engine, prepared: Prepared, workers: Workers) -> list[Topic]:
    """As `Engine.apply`, on the workers."""

    def work() -> Iterator[_Batch]:
        starts, context, first = prepared.votes.topic_starts, prepared.context, 0
        for part in in_batches(engine, (prepared.topics[place] for place in prepared.order)):
            rows = slice(starts[first], starts[first + len(part)])
            yield _Batch(part, context=None if context is None else context[rows])
            first += len(part)

    parts = workers.map(partial(_apply, engine.portable()), track(work(), "Aggregating", "batches"))
    results = {result.id: result for part in parts for result in part}
    return [results[topic.id] for topic in prepared.topics]


def _apply(engine: Engine, batch: _Batch) -> list[Topic]:
    if batch.context is not None:
        return engine.apply(replace(engine.collect(batch.topics), context=batch.context))
    vectors = None if batch.vectors is None else partial(_needed, batch.vectors)
    return engine.apply(engine.prepare(batch.topics, vectors))


def _vectors_of(topic: Topic, vectors: VectorSource) -> Any:
    try:
        return vectors[topic.id]
    except CrowdCorefError as error:
        return error


def _needed(vectors: Sequence[Any], position: int) -> Any:
    if isinstance(found := vectors[position], CrowdCorefError):
        raise found
    return found
