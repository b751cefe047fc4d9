"""Pre-training on the majority vote, then the objective of Eq. 11 to 13 (§3.1.6)."""

import math
from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor

from ...errors import CrowdCorefError
from ...runtime.progress import track
from ..answers import CLASSES
from .network import Batch, Network
from .pieces import pieces_of

# Training stops after `patience` epochs that improve the objective by less than this share of it.
_LEAST_IMPROVEMENT = 1e-5
# How many of the crowd's answers an annotator's starting confusions are smoothed with, per class.
_CROWD_ANSWERS = 4.0


def train(network: Network, batch: Batch, seed: int) -> list[list[int]]:
    """Fit on mentions that all have votes. Returns each epoch's class counts."""
    options = network.options
    generator = torch.Generator().manual_seed(seed)
    network.randomise(generator)
    if options.standardize and batch.context.numel():
        network.context_mean = batch.context.mean(dim=0)
        spread = batch.context.std(dim=0, correction=0)
        # To unit length on average, or hundreds of dimensions would outvote a handful of labels.
        network.context_scale = spread.where(spread > 1e-6, 1) * len(spread) ** 0.5
    batch = network.standardised(batch)
    majority = majority_classes(batch)
    prior = majority.sum(dim=0) + options.prior_smoothing
    log_prior = (prior / prior.sum()).clamp_min(torch.finfo().tiny).log()
    sampler = generator if options.expectation == "sample" else None
    # Each mention draws a class of its own, so none can stand for another.
    pieces = pieces_of(batch, majority, merge=sampler is None)
    history = []

    def pretraining_fit() -> Iterator[Tensor]:
        for part, targets, copies in pieces:
            yield (copies[:, None] * targets * network.encode(part).log_posterior()).sum()

    def bound() -> Iterator[Tensor]:
        classes = torch.zeros(CLASSES, dtype=torch.int64)
        for part, _, copies in pieces:
            encoded = network.encode(part)
            classes.index_add_(0, encoded.scores.argmax(dim=1), copies.long())
            likelihood = network.decode(part, encoded)
            log_posterior = encoded.log_posterior()
            yield lower_bound(
                log_posterior, likelihood, log_prior, options.kl_weight, sampler, copies[:, None]
            )
        history.append(classes.tolist())

    if options.pretrain:
        _maximise(network, pretraining_fit, options.pretrain_epochs, "Pre-training")
        if options.decoder_start == "confusions":
            start_decoder(network, batch, majority)
    _maximise(network, bound, options.epochs, "Training", patience=options.patience)
    return history


def majority_classes(batch: Batch) -> Tensor:
    """(mentions, classes). Tied classes share the target."""
    cells = batch.mention * CLASSES + batch.label
    counts = cells.bincount(minlength=len(batch.context) * CLASSES).view(-1, CLASSES)
    winners = (counts == counts.amax(dim=1, keepdim=True)).float()
    return winners / winners.sum(dim=1, keepdim=True)


def lower_bound(
    log_posterior: Tensor,
    likelihood: Tensor,
    log_prior: Tensor,
    kl_weight: float,
    sampler: torch.Generator | None = None,
    copies: Tensor | float = 1.0,
) -> Tensor:
    """Eq. 11, summed over mentions. With a sampler, a drawn class stands for the expectation."""
    posterior = weights = log_posterior.exp()
    if sampler is not None:
        drawn = torch.multinomial(posterior.detach(), 1, generator=sampler)
        # Straight-through: the drawn class going forwards, and the posterior going backwards.
        weights = torch.zeros_like(posterior).scatter(1, drawn, 1) + posterior - posterior.detach()
    divergence = (posterior * (log_posterior - log_prior) * copies).sum()
    return (weights * likelihood * copies).sum() - kl_weight * divergence


@torch.no_grad()
def start_decoder(network: Network, batch: Batch, majority: Tensor) -> None:
    """Start from each annotator's confusions against the majority, which names the classes."""
    decoder = network.decoder_labels
    counts = torch.zeros(len(decoder.own) * CLASSES, CLASSES)
    counts.index_add_(0, batch.annotator * CLASSES + batch.label, majority[batch.mention])
    counts = counts.view(-1, CLASSES, CLASSES).transpose(1, 2)
    crowd = _normalised(counts.sum(dim=0) + torch.eye(CLASSES) + 1 / CLASSES)
    own = _normalised(counts + _CROWD_ANSWERS * crowd)
    inverse = torch.linalg.pinv(network.class_codes())
    if network.options.share_weights:
        decoder.crowd.copy_(inverse @ crowd.log())
    decoder.own.copy_(inverse @ own.log() - decoder.crowd)


def _normalised(counts: Tensor) -> Tensor:
    return counts / counts.sum(dim=-1, keepdim=True)


def _maximise(
    network: Network,
    terms: Callable[[], Iterable[Tensor]],
    epochs: int,
    description: str,
    patience: int = 0,
) -> None:
    """Full-batch Adam on the sum of some terms, less the penalty. A patience of 0 never stops."""
    optimizer = torch.optim.Adam(network.parameters(), lr=network.options.learning_rate)
    best, stalled = float("inf"), 0
    for _ in track(range(epochs), description, "epochs"):
        optimizer.zero_grad()
        loss = 0.0
        for place, term in enumerate(terms()):
            # Going backwards now frees the term's tensors before the next one's are made.
            part = -term if place else network.penalty() - term
            part.backward()
            loss += part.item()
        if not math.isfinite(loss):
            raise CrowdCorefError("training diverged; lower the option learning_rate")
        stalled = 0 if best - loss > _LEAST_IMPROVEMENT * abs(loss) else stalled + 1
        best = min(best, loss)
        if patience and stalled >= patience:
            return
        optimizer.step()
