"""What a frozen transformer says of the mentions in a window: their vectors and attentions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import torch
from torch import Tensor

from ..data.records import Topic
from ..embeddings import int8
from ..embeddings.devices import working_device
from ..embeddings.encoder import INT8
from ..embeddings.pretrained import load_pretrained
from ..errors import CrowdCorefError, show
from .windows import WINDOW_PIECES, Window, windows_of

# A mention's mean vector is taken at this many depths, evenly spaced.
DEPTHS = 7
# Attention is kept as its logarithm, from this floor up to 0, in one byte.
_LOG_FLOOR = -11.0

# A window's padding depends on its length alone. Otherwise the rounding, and so a topic's reading,
# would depend on the topics beside it.
_PADDED_TO = 16
_WINDOWS_SORTED_TOGETHER = 32
# A CPU is fastest while a batch fits its cache.
_PIECES_PER_CPU_BATCH = 512
_PIECES_PER_GPU_BATCH = 4096


@dataclass(frozen=True)
class Encoded:
    """A window's mentions, from `first` on. Those before `fresh` are only context."""

    first: int
    fresh: int
    # (mentions, DEPTHS + 2, width): the means, then the first and the last piece.
    vectors: Tensor
    # (mentions, mentions, heads of all layers): from the row's pieces to the column's.
    attention: Tensor

    @property
    def end(self) -> int:
        return self.first + len(self.vectors)


class MentionEncoder:
    def __init__(self, name: str, *, precision: str, device: str | None) -> None:
        self._device = working_device(device)
        self._tokenizer, self._model = load_pretrained(name)
        config = self._model.config
        if config.is_encoder_decoder or not self._tokenizer.is_fast:
            raise CrowdCorefError(
                f"{show(name, 200)} cannot be a resolver's encoder; give a model like BERT or "
                "RoBERTa, with a fast tokenizer"
            )
        self.attention_heads: int = config.num_hidden_layers * config.num_attention_heads
        self.width: int = config.hidden_size
        layers = [layer for layer in self._model.modules() if isinstance(layer, torch.nn.Linear)]
        inner = layers[len(layers) // 2] if layers else self._model.get_input_embeddings()
        self.sample = [round(value, 5) for value in inner.weight[0, :8].tolist()]
        self._model.to(self._device)
        if precision == INT8:
            int8.quantise(self._model)
        frame = self._tokenizer("a", return_special_tokens_mask=True)
        inside = [i for i, special in enumerate(frame["special_tokens_mask"]) if not special]
        self._opening = frame["input_ids"][: inside[0]]
        self._closing = frame["input_ids"][inside[-1] + 1 :]
        # RoBERTa counts its positions from 2.
        positions = getattr(config, "max_position_embeddings", 2 * WINDOW_PIECES) - 2
        self._longest = min(positions, self._tokenizer.model_max_length)

    def __call__(self, tasks: Iterable[Topic]) -> Iterator[Iterator[Encoded]]:
        """For each task, which must have mentions, its windows. Take them in order."""
        windows = ((n, window) for n, task in enumerate(tasks) for window in self.windows(task))
        for _, own in groupby(self._encoded(windows), key=lambda numbered: numbered[0]):
            yield (encoded for _, encoded in own)

    def windows(self, task: Topic) -> Iterator[Window]:
        size = min(WINDOW_PIECES, self._longest - len(self._opening) - len(self._closing))
        return windows_of(task, task.mentions or (), tokenizer=self._tokenizer, size=size)

    @torch.no_grad()
    def run(self, windows: Sequence[Window], **outputs: bool) -> Any:
        """The transformer's own output, for windows of one padded length."""
        shape = len(windows), self._padded_length(windows[0])
        ids = torch.full(shape, self._tokenizer.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for row, window in enumerate(windows):
            pieces = torch.tensor([*self._opening, *window.piece_ids, *self._closing])
            ids[row, : len(pieces)], mask[row, : len(pieces)] = pieces, 1
        inputs = {"input_ids": ids.to(self._device), "attention_mask": mask.to(self._device)}
        return self._model(**inputs, **outputs)

    def _padded_length(self, window: Window) -> int:
        length = len(self._opening) + len(window.piece_ids) + len(self._closing)
        return int(min(length + -length % _PADDED_TO, self._longest))

    def _encoded(self, numbered: Iterator[tuple[int, Window]]) -> Iterator[tuple[int, Encoded]]:
        while chunk := list(islice(numbered, _WINDOWS_SORTED_TOGETHER)):
            windows = [window for _, window in chunk]
            done: dict[int, Encoded] = {}
            for place, (number, _) in enumerate(chunk):
                if place not in done:
                    batch = self._batch_from(place, windows)
                    done.update(zip(batch, self._encode([windows[p] for p in batch]), strict=True))
                yield number, done.pop(place)

    def _batch_from(self, first: int, windows: Sequence[Window]) -> list[int]:
        length = self._padded_length(windows[first])
        limit = _PIECES_PER_CPU_BATCH if self._device.type == "cpu" else _PIECES_PER_GPU_BATCH
        alike = [p for p in range(first, len(windows)) if self._padded_length(windows[p]) == length]
        return alike[: max(limit // length, 1)]

    def _encode(self, windows: Sequence[Window]) -> list[Encoded]:
        output = self.run(windows, output_attentions=True, output_hidden_states=True)
        depths = torch.linspace(0, len(output.hidden_states) - 1, DEPTHS).round().long()
        encoded = []
        for row, window in enumerate(windows):
            text = slice(len(self._opening), len(self._opening) + len(window.piece_ids))
            weights = torch.from_numpy(window.weights).to(self._device)
            states = torch.stack([output.hidden_states[depth][row, text] for depth in depths])
            vectors = _vectors(states, weights=weights, edges=torch.from_numpy(window.edges))
            attention = _attention([a[row, :, text, text] for a in output.attentions], weights)
            encoded.append(Encoded(window.first, window.fresh, vectors.cpu(), attention.cpu()))
        return encoded


def _vectors(states: Tensor, *, weights: Tensor, edges: Tensor) -> Tensor:
    """`states` is (DEPTHS, pieces, width)."""
    # Each channel is standardised over the window: a few are far larger than the rest, and what a
    # whole text shares does not help to tell its mentions apart.
    states -= states.mean(dim=1, keepdim=True)
    states /= states.square().mean(dim=1, keepdim=True).sqrt() + 1e-3
    means = (weights @ states).transpose(0, 1)
    return torch.cat([means, states[-3:].mean(dim=0)[edges]], dim=1).half()


def _attention(layers: Sequence[Tensor], weights: Tensor) -> Tensor:
    """Each layer is (heads, pieces, pieces)."""
    # Only about half of the pieces are in a mention.
    used = weights.any(dim=0).nonzero().flatten()
    weights = weights[:, used]
    outgoing = torch.cat([weights @ layer.index_select(1, used) for layer in layers])
    logs = (outgoing.index_select(2, used) @ weights.T).clamp_(min=1e-9).log_()
    levels = logs.div_(-_LOG_FLOOR).add_(1).clamp_(0, 1).mul_(255).round_().byte()
    return levels.permute(1, 2, 0).contiguous()
