"""Training a resolver: encode the corpus once, then fit, score and save a head for each fold."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ..data.fields import Cluster
from ..data.readings import chains_of
from ..data.records import Topic, unchecked_replace
from ..data.views import clusters_of, has_chains, mentions_of
from ..embeddings.encoder import PRECISIONS, default_precision, portable_name
from ..errors import CrowdCorefError, check_choice, show, show_some, warn
from ..formats.common.files import check_writable, replacing
from ..runtime.progress import track
from ..scoring.corpus import count, summarise
from .candidates import Batch, batches_of
from .encoding import MentionEncoder
from .ensemble import Ensemble
from .fitting import Example, best_temperature, fit_head
from .folder import FILES, Settings, write_files
from .provenance import provenance_of
from .resolving import task_of
from .surface import Ints


@dataclass(frozen=True)
class LabelledText:
    task: Topic
    chains: tuple[Cluster, ...]
    batches: list[Batch]

    def examples(self) -> list[Example]:
        """A mention that is in no chain, such as one that refers to nothing, stands alone."""
        chain_of = {mention: n for n, chain in enumerate(self.chains) for mention in chain}
        mentions = enumerate(self.task.mentions or ())
        entities = torch.tensor([chain_of.get(mention, -1 - place) for place, mention in mentions])
        return [Example(batch, entities) for batch in self.batches]


def train(
    topics: Sequence[Topic],
    output: Path,
    *,
    encoder: str,
    folds: int,
    epochs: int | None,
    seed: int,
    precision: str | None,
    device: str | None,
) -> dict[str, Any]:
    _check_options(folds=folds, epochs=epochs, precision=precision)
    _check_output(output)
    labelled = _labelled_tasks(topics)
    model = MentionEncoder(encoder, precision=precision or default_precision(device), device=device)
    encoded = zip(track(labelled, "Encoding", "topics"), model(t for t, _ in labelled), strict=True)
    texts = [LabelledText(t, chains, list(batches_of(t, each))) for (t, chains), each in encoded]
    settings = Settings(
        name=output.resolve().name,
        encoder=portable_name(encoder),
        encoder_sample=model.sample,
        attention_heads=model.attention_heads,
        width=model.width,
        folds=folds,
        temperature=1.0,
        held_out={},
    )
    del model, encoded
    ensemble = fit_ensemble(texts, settings, epochs=epochs, seed=seed)
    scores = held_out_scores(ensemble, texts)
    held_out = {name: round(figures["conll"], 4) for name, figures in scores.items()}
    if held_out["resolver"] < held_out["same_string"]:
        warn(
            "the resolver does worse than linking equal strings; give it more chains to learn from"
        )
    ensemble = replace(ensemble, settings=replace(ensemble.settings, held_out=held_out))
    with replacing(output, folder=True) as draft:
        write_files(ensemble.saved().files(), draft)
    return scores


def fit_ensemble(
    texts: Sequence[LabelledText], settings: Settings, *, epochs: int | None, seed: int
) -> Ensemble:
    folds = _folds(texts, settings.folds)
    parts: list[list[Example]] = [[] for _ in range(1 + max(each.max() for each in folds))]
    for text, own in zip(texts, folds, strict=True):
        for example in text.examples():
            parts[own[example.batch.fresh]].append(example)
    heads = [
        fit_head(
            [example for part in parts if part is not held_out for example in part],
            epochs=epochs,
            seed=seed * len(parts) + fold,
            description=f"Training head {fold + 1} of {len(parts)}",
        )
        for fold, held_out in enumerate(parts)
    ]
    temperature = best_temperature(list(zip(heads, parts, strict=True)))
    return Ensemble(
        replace(settings, folds=len(parts), temperature=temperature),
        nn.ModuleList(heads),
        provenance_of([text.task for text in texts], folds),
    )


def held_out_scores(ensemble: Ensemble, texts: Sequence[LabelledText]) -> dict[str, Any]:
    responses = {
        "resolver": (chains_of(ensemble.read(text.task, text.batches)) for text in texts),
        "same_string": (same_string_chains(text.task) for text in texts),
    }
    return {
        name: summarise(
            [
                count(text.chains, chains, singletons="drop", mentions="key")
                for text, chains in zip(texts, response, strict=True)
            ]
        )
        for name, response in responses.items()
    }


def same_string_chains(task: Topic) -> list[Cluster]:
    chains = defaultdict(list)
    for start, end in task.mentions or ():
        chains[" ".join(task.tokens[start:end]).casefold()].append((start, end))
    return list(map(tuple, chains.values()))


def _folds(texts: Sequence[LabelledText], wanted: int) -> list[Ints]:
    """Each mention's fold. They are of like size, and only a topic larger than one is cut."""
    share = sum(batch.count for text in texts for batch in text.batches) / wanted
    folds, done = [], 0
    for text in texts:
        sizes = np.array([batch.count for batch in text.batches])
        if sizes.sum() <= share:
            sizes = sizes.sum(keepdims=True)
        middles = done + sizes.cumsum() - sizes / 2
        folds.append(np.repeat(middles // share, sizes))
        done += sizes.sum()
    used = np.unique(np.concatenate(folds))
    if len(used) < 2:
        raise CrowdCorefError(
            "there is too little text to hold a part out; give at least two topics, or a longer one"
        )
    return [np.searchsorted(used, each) for each in folds]


def _labelled_tasks(topics: Sequence[Topic]) -> list[tuple[Topic, tuple[Cluster, ...]]]:
    labelled = []
    for topic in filter(has_chains, topics):
        # A mention that partial gold leaves out is not known to stand alone.
        offered = topic.mentions if topic.links is None else None
        mentions = tuple({*(offered or ()), *mentions_of(topic)})
        if mentions and (task := task_of(unchecked_replace(topic, mentions=mentions))):
            labelled.append((task, clusters_of(topic)))
    if not any(len(chain) > 1 for _, chains in labelled for chain in chains):
        raise CrowdCorefError(
            "there is no chain of two mentions to learn from; give gold, or the result of "
            "`crowdcoref aggregate`"
        )
    if without := [topic.id for topic in topics if not has_chains(topic)]:
        warn(f"topics without 'clusters' or 'links' are left out: {show_some(without)}")
    # Shuffled by their text, so that each fold has every genre, whatever the order of the files.
    return sorted(labelled, key=lambda each: hashlib.sha256(repr(each[0].tokens).encode()).digest())


def _check_options(*, folds: int, epochs: int | None, precision: str | None) -> None:
    if type(folds) is not int or folds < 2:
        raise CrowdCorefError(f"folds must be 2 or more, not {show(folds)}")
    if epochs is not None and (type(epochs) is not int or epochs < 1):
        raise CrowdCorefError(f"epochs must be 1 or more, not {show(epochs)}")
    if precision is not None:
        check_choice("precision", precision, PRECISIONS)


def _check_output(output: Path) -> None:
    check_writable(output, folder=True)
    names = {path.name for path in output.iterdir()} if output.is_dir() else set()
    if others := sorted(names.difference(FILES)):
        raise CrowdCorefError(
            f"{output}: holds {show_some(others)}, which would be lost; name a new or empty folder"
        )
