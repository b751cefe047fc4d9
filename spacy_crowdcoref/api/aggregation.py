"""Aggregating and training, for scripts and for the command line."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..data.pairing import counterparts
from ..data.records import Topic
from ..engine import checks, runs
from ..engine.engine import Engine
from ..engine.settings import Settings, Vectors
from ..errors import CrowdCorefError, at, warn
from ..formats.common.files import PathLike
from ..io.corpus import read
from ..resolver.resolving import ResolverName
from ..runtime.workers import THIS_PROCESS, open_workers
from .consensus import Consensus
from .corpus import Texts, as_topics


def aggregate(
    topics: Texts,
    *,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    model: PathLike | None = None,
    encoder: PathLike | None = None,
    vectors: Vectors | None = None,
    resolver: ResolverName | None = None,
    trusted: Iterable[str] = (),
    exclude: Iterable[str] = (),
    gold: PathLike | Texts | None = None,
    seed: int = 0,
    precision: str | None = None,
    device: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Consensus:
    """Merge the annotations of each topic or Doc into clusters and links.

    Without `model`, a trained pipeline, the method is first fitted on these topics. `vectors`
    gives each topic id an array of token vectors, in place of an `encoder`. Embedding and
    prediction run on `jobs` local processes, or on the Dask cluster at the address `scheduler`.
    `gold` for some of the topics recalibrates the confidences, and changes no decision.
    """
    settings = Settings(
        method=method,
        options=options,
        model=model,
        encoder=encoder,
        vectors=vectors,
        resolver=resolver,
        trusted=trusted,
        exclude=exclude,
        gold=gold,
        seed=seed,
        precision=precision,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    return Consensus(run(topics, settings))


def train(
    topics: Texts,
    output: PathLike,
    *,
    lang: str = "xx",
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    encoder: PathLike | None = None,
    vectors: Vectors | None = None,
    resolver: ResolverName | None = None,
    trusted: Iterable[str] = (),
    exclude: Iterable[str] = (),
    seed: int = 0,
    precision: str | None = None,
    device: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> None:
    """Fit a method as `aggregate` does, and save it in a folder as a spaCy pipeline."""
    settings = Settings(
        method=method,
        options=options,
        encoder=encoder,
        vectors=vectors,
        resolver=resolver,
        trusted=trusted,
        exclude=exclude,
        seed=seed,
        precision=precision,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    train_and_save(topics, settings, Path(output), lang)


def run(topics: Texts, settings: Settings) -> runs.Run:
    checked = as_topics(topics)
    # Before the long work, so that a wrong file is found at once.
    gold = None if settings.gold is None else _gold_for(checked, settings.gold)
    done = runs.run(engine_for(settings), checked, settings)
    return done if gold is None else done.recalibrated(gold)


def _gold_for(topics: list[Topic], gold: PathLike | Texts) -> list[Topic]:
    if isinstance(gold, str | os.PathLike):
        place, keys = str(gold), read(gold)
    else:
        place, keys = "the gold", as_topics(gold)
    with at(place):
        return list(counterparts(topics, keys).values())


def train_and_save(topics: Texts, settings: Settings, output: Path, language: str) -> Engine:
    from ..pipeline import saved

    saved.check_destination(output)
    nlp, checked, engine = saved.blank_pipeline(language), as_topics(topics), engine_for(settings)
    with open_workers(settings.jobs, settings.scheduler) as workers:
        if workers is not THIS_PROCESS and not (engine.uses_transformer or settings.resolver):
            warn(
                "without an encoder, training has no work for other processes, and runs in this one"
            )
        engine = runs.train(engine, checked, settings, workers=workers)
    saved.save(engine, nlp, output)
    return engine


def engine_for(settings: Settings) -> Engine:
    if settings.model is None:
        engine = Engine.of(settings)
    else:
        from ..pipeline import saved

        trained = saved.load(settings.model)
        with at(settings.model):
            engine = Engine.of(settings, trained)
    if checks.sets_absent_encoder(engine, settings):
        raise CrowdCorefError(checks.NO_ENCODER_TO_SET)
    return engine
