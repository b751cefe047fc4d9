"""Pre-training on the majority vote, then the objective of Eq. 11 to 13 (§3.1.6)."""

from collections.abc import Callable

import torch
from torch import Tensor

from ...errors import CrowdCorefError
from ...progress import track
from ..answers import CLASSES
from .network import Batch, Network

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
    history = []

    def pretraining_loss() -> Tensor:
        return network.penalty() - (majority * network.encode(batch).log_posterior()).sum()

    def loss() -> Tensor:
        encoded = network.encode(batch)
        history.append(encoded.scores.argmax(dim=1).bincount(minlength=CLASSES).tolist())
        likelihood = network.decode(batch, encoded)
        log_posterior = encoded.log_posterior()
        sampler = generator if options.expectation == "sample" else None
        bound = lower_bound(log_posterior, likelihood, log_prior, options.kl_weight, sampler)
        return network.penalty() - bound

    if options.pretrain:
        _minimise(network, pretraining_loss, options.pretrain_epochs, "Pre-training")
        if options.decoder_start == "confusions":
            start_decoder(network, batch, majority)
    _minimise(network, loss, options.epochs, "Training", patience=options.patience)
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
) -> Tensor:
    """Eq. 11, summed over mentions. With a sampler, a drawn class stands for the expectation."""
    posterior = weights = log_posterior.exp()
    if sampler is not None:
        drawn = torch.multinomial(posterior.detach(), 1, generator=sampler)
        # Straight-through: the drawn class going forwards, and the posterior going backwards.
        weights = torch.zeros_like(posterior).scatter(1, drawn, 1) + posterior - posterior.detach()
    divergence = (posterior * (log_posterior - log_prior)).sum()
    return (weights * likelihood).sum() - kl_weight * divergence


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


def _minimise(
    network: Network, loss: Callable[[], Tensor], epochs: int, description: str, patience: int = 0
) -> None:
    """Full-batch Adam. A patience of 0 runs every epoch."""
    optimizer = torch.optim.Adam(network.parameters(), lr=network.options.learning_rate)
    best, stalled = float("inf"), 0
    for _ in track(range(epochs), description, "epochs"):
        optimizer.zero_grad()
        value = loss()
        if not value.isfinite():
            raise CrowdCorefError("training diverged; lower the option learning_rate")
        current = value.item()
        stalled = 0 if best - current > _LEAST_IMPROVEMENT * abs(current) else stalled + 1
        best = min(best, current)
        if patience and stalled >= patience:
            return
        value.backward()
        optimizer.step()
