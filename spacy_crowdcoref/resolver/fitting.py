"""Fitting one head, by the marginal likelihood of all of a mention's right antecedents."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ..runtime.progress import track
from .candidates import Batch
from .network import IMPOSSIBLE, Head

# Chosen on held-out GUM and LitBank documents.
_LEARNING_RATE = 2e-3
_VECTOR_LEARNING_RATE = 4e-4
_WEIGHT_DECAY = 0.05
_WARM_UP = 0.05
_MENTIONS_PER_STEP = 60
# A small corpus is gone through more often, until this many steps are made.
_LEAST_STEPS, _LEAST_EPOCHS, _MOST_EPOCHS = 900, 4, 20
# Tasks are often passages that begin in the middle of a text, so some windows are made to.
_SHARE_CUT_OFF = 0.25

# Most pairs are plainly wrong and teach nothing. A quick, small head picks the others.
_SHORTLISTER_STEPS, _SHORTLISTER_WIDTH = 300, 32
_SHORTLISTED, _DRAWN_AT_RANDOM = 14, 3


@dataclass(frozen=True)
class Example:
    batch: Batch
    # A number for each mention of the topic, which the mentions of one entity share.
    entities: Tensor

    def is_same_entity(self) -> Tensor:
        """(fresh mentions, places)"""
        entities = self.entities[self.batch.places]
        return entities[-self.batch.count :, None] == entities


def fit_head(
    examples: Sequence[Example], *, epochs: int | None, seed: int, description: str
) -> Head:
    if epochs is None:
        epochs = min(max(math.ceil(_LEAST_STEPS / len(examples)), _LEAST_EPOCHS), _MOST_EPOCHS)
    steps, memory = epochs * len(examples), examples[0].batch.memory
    sizes = {"attention_heads": memory.attention.shape[2], "width": memory.vectors.shape[2]}
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        shortlister = Head(**sizes, hidden=_SHORTLISTER_WIDTH)
        _descend(shortlister, examples, min(steps // 4 + 1, _SHORTLISTER_STEPS), description)
        head = Head(**sizes)
        _descend(head, [_shortlisted(e, shortlister) for e in examples], steps, description)
    return head


@torch.no_grad()
def best_temperature(held_out: Sequence[tuple[Head, Sequence[Example]]]) -> float:
    """What to divide scores by, so that probabilities are calibrated on text that is new."""
    temperatures = [step / 20 for step in range(16, 61)]
    losses = torch.zeros(len(temperatures))
    for head, examples in held_out:
        for example in examples[:: len(examples) // 60 + 1]:
            scores = head(example.batch)
            losses += torch.stack([_loss(scores / t, example) for t in temperatures])
    return temperatures[int(losses.argmin())]


def _descend(head: Head, examples: Sequence[Example], steps: int, description: str) -> None:
    slow = list(head.vectors.parameters())
    fast = [weights for weights in head.parameters() if all(weights is not s for s in slow)]
    groups: list[dict[str, Any]] = [{"params": fast}, {"params": slow, "lr": _VECTOR_LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, lr=_LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    generator, waiting = random.Random(int(torch.randint(1 << 30, ()))), list[Example]()
    head.train()
    for _ in track(range(steps), description, "steps"):
        waiting = waiting or generator.sample(examples, len(examples))
        example = waiting.pop()
        batch = example.batch
        scores = head(batch)
        if generator.random() < _SHARE_CUT_OFF:
            is_cut_off = batch.places < generator.randint(batch.first, batch.fresh)
            scores = scores.masked_fill(pad(is_cut_off, (0, 1)), IMPOSSIBLE)
        optimiser.zero_grad()
        (_loss(scores, example) / _MENTIONS_PER_STEP).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 2.0)
        optimiser.step()
        schedule.step()
    head.eval()


def _loss(scores: Tensor, example: Example) -> Tensor:
    """A mention counts as new if none of those that it is compared with is of its entity."""
    is_right = example.is_same_entity() & (scores[:, :-1] > IMPOSSIBLE / 10)
    is_right = torch.cat([is_right, ~is_right.any(dim=1, keepdim=True)], dim=1)
    return (scores.logsumexp(1) - scores.masked_fill(~is_right, IMPOSSIBLE).logsumexp(1)).sum()


@torch.no_grad()
def _shortlisted(example: Example, head: Head) -> Example:
    """With only each mention's likeliest candidates, its likeliest right one and a few others."""
    batch = example.batch
    scores = head(batch)[:, :-1]
    compared = (scores > IMPOSSIBLE).sum(dim=1, keepdim=True)
    wanted = torch.rand(scores.shape) * compared < _DRAWN_AT_RANDOM
    wanted.scatter_(1, scores.topk(min(_SHORTLISTED, scores.shape[1])).indices, True)
    right = scores.masked_fill(~example.is_same_entity(), 2 * IMPOSSIBLE)
    wanted.scatter_(1, right.argmax(dim=1, keepdim=True), True)
    return replace(
        example, batch=batch.only(wanted[batch.later - len(batch.places), batch.earlier])
    )
