"""Token vectors through spacy-transformers: the mean of a transformer's last four layers."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from spacy_transformers.layers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import to_numpy

from ..aggregators.votes import Floats, Text
from ..errors import CrowdCorefError, first_line, show
from ..runtime.forking import survive_fork
from ..runtime.progress import track
from .devices import working_device
from .int8 import quantise
from .pretrained import quiet

LAYERS = 4
WINDOW = 128
STRIDE = 96
# With padding. A CPU is fastest while a batch fits its cache.
_PIECES_PER_CPU_BATCH = 768
_PIECES_PER_GPU_BATCH = 8192
# A window shorter than this share of a batch's longest starts another batch.
_LEAST_FILLED = 0.75


class _Window(NamedTuple):
    pieces: int
    start: int
    end: int


class Transformer:
    def __init__(self, name: str, *, in_int8: bool, device: str | None) -> None:
        self._device = working_device(device)
        self._model = TransformerModel(
            name, get_doc_spans, {"use_fast": True}, {"output_hidden_states": True}
        )
        try:
            with quiet():
                self._model.initialize()
        except Exception as error:  # the hub, the tokenizer and the model each raise their own
            cause = first_line(error)
            raise CrowdCorefError(
                f"encoder {show(name, 200)} cannot be loaded ({cause}); give a Hugging Face "
                "model's name or folder, or 'none' to do without"
            ) from error
        survive_fork()
        self._model.transformer.to(self._device)
        if in_int8:
            quantise(self._model.transformer)
        tokenizer = self._model.tokenizer
        # Some tokenizers state no limit, and RoBERTa's positions start at 2.
        positions = getattr(self._model.transformer.config, "max_position_embeddings", 512)
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions - 2)

    def __call__(self, text: Text) -> Floats:
        """(tokens, width). A token with no word pieces, such as a line break, gets zeros."""
        spaces = None if text.spaces is None else list(text.spaces)
        doc = Doc(Vocab(), words=list(text.tokens), spaces=spaces)
        windows = [
            window
            for start, end in pairwise([*text.document_starts, len(doc)])
            for window in self._windows(doc, start, end)
        ]
        total = np.zeros((len(doc), self._model.get_dim("nO")), dtype=np.float32)
        pieces = np.zeros(len(doc), dtype=np.float32)
        for batch in track(self._batches(windows), text.id, "batches"):
            output = self._model.predict([doc[start:end].as_doc() for _, start, end in batch])
            layers = output.model_output["hidden_states"][-LAYERS:]
            states = torch.stack(layers).float().mean(dim=0).flatten(0, 1).cpu().numpy()
            tokens = np.concatenate([np.arange(start, end) for _, start, end in batch])
            owners = np.repeat(tokens, to_numpy(output.align.lengths))
            np.add.at(total, owners, states[to_numpy(output.align.dataXd).ravel()])
            np.add.at(pieces, owners, 1)
        return np.asarray(total / np.maximum(pieces, 1)[:, None])

    def _batches(self, windows: Iterable[_Window]) -> list[list[_Window]]:
        """Windows of like length together. Never those of two topics: padding moves the rounding,
        and a topic's vectors must not depend on what else a worker was given."""
        limit = _PIECES_PER_CPU_BATCH if self._device.type == "cpu" else _PIECES_PER_GPU_BATCH
        batches: list[list[_Window]] = []
        for window in sorted(windows, reverse=True):
            if batches and _joins(window, batches[-1], limit):
                batches[-1].append(window)
            else:
                batches.append([window])
        return batches

    def _windows(self, doc: Doc, start: int, end: int) -> Iterator[_Window]:
        """Overlapping windows within one document of the topic."""
        for first in range(start, end, STRIDE):
            yield from self._fitting(doc, first, min(first + WINDOW, end))
            if first + WINDOW >= end:
                return

    def _fitting(self, doc: Doc, start: int, end: int) -> Iterator[_Window]:
        """The window, halved until the model can take it: what is too long is cut in silence."""
        tokenizer = self._model.tokenizer
        pieces = tokenizer(doc[start:end].text, verbose=False)["input_ids"]
        if len(pieces) <= tokenizer.model_max_length or end - start == 1:
            yield _Window(len(pieces), start, end)
        else:
            yield from self._fitting(doc, start, (start + end) // 2)
            yield from self._fitting(doc, (start + end) // 2, end)


def _joins(window: _Window, batch: list[_Window], limit: int) -> bool:
    longest = batch[0].pieces
    return (len(batch) + 1) * longest <= limit and window.pieces >= _LEAST_FILLED * longest
