"""A trained resolver's heads, one for each fold, and the reading that they give together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from ..data.readings import Reading, likeliest_entity
from ..data.records import Topic
from ..errors import CrowdCorefError, first_line
from .candidates import Batch
from .folder import WEIGHTS_FILE, Saved, Settings
from .network import Head
from .provenance import UNSEEN, Provenance
from .surface import Ints

Antecedents = tuple[tuple[int, float], ...]

_MOST_LISTED = 8
_LEAST_LISTED = 0.003
_LEAST_COUNTED = 0.0001


@dataclass(frozen=True)
class Ensemble:
    settings: Settings
    heads: nn.ModuleList
    provenance: Provenance

    def read(self, task: Topic, batches: Iterable[Batch]) -> Reading:
        folds = self.provenance.folds_of(task)
        entities: list[int] = []
        new, antecedents, seen_from = [], [], []
        for batch in batches:
            for fresh, candidates in _rows(batch, self._probabilities(batch, folds)):
                listed = _shortened(candidates, entities)
                entity = likeliest_entity(fresh, listed, entities)
                entities.append(len(entities) if entity is None else entity)
                new.append(fresh)
                antecedents.append(listed)
                seen_from.append(batch.first)
        name, mentions = self.settings.name, task.mentions or ()
        return Reading(name, mentions, tuple(new), tuple(antecedents), tuple(seen_from))

    @torch.no_grad()
    def _probabilities(self, batch: Batch, folds: Ints) -> Tensor:
        """The heads' mean. A mention from training is left to the one head that did not see it."""
        own = folds[batch.fresh : batch.fresh + batch.count]
        known = own[own != UNSEEN]
        # The rest of such a window is the same text, with other spans or at the edge of a passage.
        if 4 * len(known) >= len(own):
            own = np.where(own == UNSEEN, np.bincount(known).argmax(), own)
        total = torch.zeros(batch.count, len(batch.places) + 1)
        for fold, head in enumerate(self.heads):
            if (rows := torch.from_numpy((own == fold) | (own == UNSEEN))).any():
                total[rows] += (head(batch)[rows] / self.settings.temperature).softmax(dim=1)
        return total / total.sum(dim=1, keepdim=True)

    def saved(self) -> Saved:
        tensors = {name: weights.half() for name, weights in self.heads.state_dict().items()}
        tensors["checksums"] = torch.from_numpy(self.provenance.checksums)
        tensors["folds"] = torch.from_numpy(self.provenance.folds).short()
        return Saved(self.settings.name, self.settings, save(tensors))


def load_ensemble(saved: Saved) -> Ensemble:
    settings = saved.settings
    try:
        tensors = load(saved.weights)
        known = (tensors.pop(name).long().numpy() for name in ("checksums", "folds"))
        provenance = Provenance(*known)
        # Making a head draws random weights, which must not move the caller's generator.
        with torch.random.fork_rng(devices=[]):
            sizes = {"attention_heads": settings.attention_heads, "width": settings.width}
            heads = nn.ModuleList(Head(**sizes) for _ in range(settings.folds))
        heads.load_state_dict(tensors)
    except (SafetensorError, KeyError, RuntimeError, TypeError) as error:
        raise CrowdCorefError(
            f"{saved.place}: {WEIGHTS_FILE} is damaged ({first_line(error)}); "
            "copy the resolver again"
        ) from None
    return Ensemble(settings, heads.eval(), provenance)


def _rows(batch: Batch, probabilities: Tensor) -> Iterator[tuple[float, Antecedents]]:
    """For each fresh mention: the probability of "new", and its candidates, the likeliest first."""
    places = batch.places.numpy()
    for row in probabilities.numpy():
        likely = np.flatnonzero(row[:-1] > _LEAST_COUNTED)
        likely = likely[np.argsort(-row[likely], kind="stable")]
        yield float(row[-1]), tuple(zip(places[likely].tolist(), row[likely].tolist(), strict=True))


def _shortened(candidates: Antecedents, entities: list[int]) -> Antecedents:
    """A few antecedents. An entity's likeliest mention takes the share of its unlisted ones."""
    listed: dict[int, float] = {}
    likeliest: dict[int, int] = {}
    for place, probability in candidates:
        best = likeliest.setdefault(entities[place], place)
        if best == place or (len(listed) < _MOST_LISTED // 2 and probability > 10 * _LEAST_LISTED):
            listed[place] = probability
        else:
            listed[best] += probability
    ranked = sorted(listed.items(), key=lambda item: -item[1])[:_MOST_LISTED]
    return tuple((place, min(p, 1.0)) for place, p in ranked if p >= _LEAST_LISTED)
