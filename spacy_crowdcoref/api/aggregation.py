"""Aggregating and training, for scripts and for the command line."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..data.records import Topic
from ..engine import checks, runs
from ..engine.engine import Engine
from ..engine.settings import Settings, Vectors
from ..errors import CrowdCorefError, at, warn
from ..formats.common.files import PathLike
from ..runtime.workers import THIS_PROCESS, open_workers
from ..web.display import topics_html
from .corpus import Texts, as_topics


class Consensus(list[Topic]):
    """The results, in the order of the input, with what was learned about the annotators."""

    def __init__(self, results: Iterable[Topic], reliability: dict[str, dict[str, float]]) -> None:
        super().__init__(results)
        self.reliability = reliability

    def _repr_html_(self) -> str:
        return topics_html(self)


def aggregate(
    topics: Texts,
    *,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    model: PathLike | None = None,
    encoder: PathLike | None = None,
    vectors: Vectors | None = None,
    trusted: Iterable[str] = (),
    exclude: Iterable[str] = (),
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
    """
    settings = Settings(
        method=method,
        options=options,
        model=model,
        encoder=encoder,
        vectors=vectors,
        trusted=trusted,
        exclude=exclude,
        seed=seed,
        precision=precision,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    done = run(topics, settings)
    return Consensus(done.results, done.reliability)


def train(
    topics: Texts,
    output: PathLike,
    *,
    lang: str = "xx",
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    encoder: PathLike | None = None,
    vectors: Vectors | None = None,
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
    return runs.run(engine_for(settings), checked, settings)


def train_and_save(topics: Texts, settings: Settings, output: Path, language: str) -> Engine:
    from ..pipeline import saved

    saved.check_destination(output)
    nlp, checked, engine = saved.blank_pipeline(language), as_topics(topics), engine_for(settings)
    with open_workers(settings.jobs, settings.scheduler) as workers:
        if workers is not THIS_PROCESS and not engine.uses_transformer:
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
