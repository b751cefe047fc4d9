"""`resolve` and `train_resolver`."""

from pathlib import Path
from typing import Any

from ..data.records import Topic
from ..formats.common.files import PathLike
from ..resolver.folder import DEFAULT_ENCODER, DEFAULT_FOLDS, ENGLISH
from ..resolver.resolving import ResolverName, add_readings, check_resolver
from ..runtime.workers import open_workers
from .corpus import Texts, as_topics


def resolve(
    topics: Texts,
    *,
    resolver: ResolverName = ENGLISH,
    encoder: str | None = None,
    precision: str | None = None,
    device: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> list[Topic]:
    """The topics, each with a resolver's reading, which `aggregate` weighs with people's answers.

    `resolver` is "english", a folder from `train_resolver`, a file of another system's chains, or
    a function from a topic to clusters, itself or as "FILE.py:FUNCTION". `encoder` names a copy of
    a trained resolver's encoder.
    """
    chosen = check_resolver(resolver, encoder=encoder, precision=precision, device=device)
    with open_workers(jobs, scheduler) as workers:
        return list(add_readings(as_topics(topics), chosen, workers=workers))


def train_resolver(
    topics: Texts,
    output: PathLike,
    *,
    encoder: str = DEFAULT_ENCODER,
    folds: int = DEFAULT_FOLDS,
    epochs: int | None = None,
    seed: int = 0,
    precision: str | None = None,
    device: str | None = None,
) -> dict[str, Any]:
    """Train a resolver on the topics' chains, and save it in the folder `output`.

    Returns the scores of the "resolver" and of a "same_string" baseline, as `score` gives them.
    Every mention is scored by a head that was not trained on it.
    """
    from ..resolver.training import train

    return train(
        as_topics(topics),
        Path(output),
        encoder=encoder,
        folds=folds,
        epochs=epochs,
        seed=seed,
        precision=precision,
        device=device,
    )
