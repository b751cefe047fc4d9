"""The encoder and the decoder, Eq. 1 to 10, gathered by vote so that no T x K input is built."""

import math
import warnings
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..answers import CLASSES
from .options import AutoencoderOptions

_HIDDEN_WIDTH = 32
_INITIAL_SCALE = 0.01


class Batch(NamedTuple):
    context: Tensor  # (mentions, width); the width is 0 without an encoder
    mention: Tensor  # (votes,) sorted
    annotator: Tensor  # (votes,)
    label: Tensor  # (votes,)


class Encoded(NamedTuple):
    scores: Tensor  # (mentions, classes), before complexity scales them
    complexity: Tensor  # (mentions,)
    reliability: Tensor  # (votes,)

    def log_posterior(self) -> Tensor:
        """Eq. 7."""
        return (self.complexity[:, None] * self.scores).log_softmax(dim=1)


class AnnotatorWeights(nn.Module):
    """A row of weights per annotator, and a last, pooled row for annotators who were not seen.

    With `shared`, a row is the crowd's weights plus the annotator's own difference from them.
    """

    def __init__(self, annotators: int, *shape: int, shared: bool) -> None:
        super().__init__()
        self.own = nn.Parameter(torch.zeros(annotators, *shape))
        self.crowd = nn.Parameter(torch.zeros(shape), requires_grad=shared)

    def forward(self) -> Tensor:
        return self.crowd + torch.cat([self.own, self.own.mean(dim=0, keepdim=True)])


class Network(nn.Module):
    context_mean: Tensor
    context_scale: Tensor

    def __init__(self, annotators: int, width: int, options: AutoencoderOptions) -> None:
        super().__init__()
        self.options = options
        deep = options.layers == 2
        inner = _HIDDEN_WIDTH if deep else CLASSES

        def by_annotator(*shape: int) -> AnnotatorWeights:
            return AnnotatorWeights(annotators, *shape, shared=options.share_weights)

        self.register_buffer("context_mean", torch.zeros(width))
        self.register_buffer("context_scale", torch.ones(width))
        # w_f
        self.complexity_context = nn.Parameter(torch.zeros(width))
        self.complexity_labels = by_annotator(CLASSES)
        self.complexity_bias = nn.Parameter(torch.tensor(math.log(math.e - 1)))  # so that d = 1
        # w_o and w_r
        self.overall = by_annotator()
        self.instance = by_annotator(width if options.reliability == "instance" else 0)
        # W_e; the labels' part is indexed by annotator, given class and output
        self.encoder_context = nn.Parameter(torch.zeros(width, inner))
        self.encoder_labels = by_annotator(CLASSES, inner)
        self.encoder_bias = nn.Parameter(torch.zeros(inner))
        self.encoder_top = nn.Parameter(torch.zeros(inner, CLASSES)) if deep else None
        # W_d; the labels' part is indexed by annotator, input and given class
        self.decoder_bottom = nn.Parameter(torch.zeros(CLASSES, inner)) if deep else None
        self.decoder_labels = by_annotator(inner, CLASSES)
        self.decoder_context = nn.Parameter(
            torch.zeros(inner, width if options.reconstruct_context else 0)
        )

    @torch.no_grad()
    def randomise(self, generator: torch.Generator) -> None:
        self.encoder_context.normal_(std=_INITIAL_SCALE, generator=generator)
        for labels in (self.encoder_labels, self.decoder_labels):
            weights = labels.crowd if self.options.share_weights else labels.own
            weights.normal_(std=_INITIAL_SCALE, generator=generator)
        for layer in (self.encoder_top, self.decoder_bottom):
            if layer is not None:
                layer.normal_(std=len(layer) ** -0.5, generator=generator)

    def standardised(self, batch: Batch) -> Batch:
        return batch._replace(context=(batch.context - self.context_mean) / self.context_scale)

    def complexity(self, batch: Batch) -> Tensor:
        """Eq. 1."""
        if not self.options.complexity:
            return torch.ones(len(batch.context))
        from_labels = _of_votes(self.complexity_labels(), batch)
        from_context = batch.context @ self.complexity_context + self.complexity_bias
        return functional.softplus(from_context.index_add(0, batch.mention, from_labels))

    def reliability(self, batch: Batch) -> Tensor:
        """Eq. 2 and 3. Without context, only the bias of Eq. 3 is left, which is Eq. 2."""
        if self.options.reliability == "category":
            return torch.ones(len(batch.mention))
        logits = self.overall().index_select(0, batch.annotator)
        if self.instance.crowd.numel():
            logits = logits + _paired_products(batch, self.instance())
        return torch.sigmoid(logits)

    def encode(self, batch: Batch) -> Encoded:
        """Eq. 4 to 7, on standardised context."""
        reliability = self.reliability(batch)
        from_labels = reliability[:, None] * _of_votes(self.encoder_labels(), batch)
        from_context = batch.context @ self.encoder_context + self.encoder_bias
        scores = from_context.index_add(0, batch.mention, from_labels)
        if self.encoder_top is not None:
            scores = scores.tanh() @ self.encoder_top
        return Encoded(scores, self.complexity(batch), reliability)

    def class_codes(self) -> Tensor:
        """What the decoder's last layer receives for each class."""
        return torch.eye(CLASSES) if self.decoder_bottom is None else self.decoder_bottom.tanh()

    def decode(self, batch: Batch, encoded: Encoded) -> Tensor:
        """Eq. 8 to 10 and 12: the log-likelihood of a mention's labels, (mentions, classes)."""
        # (true class, given class, vote): softmax is far quicker when votes are the last axis.
        logits = (self.class_codes() @ self.decoder_labels()).permute(1, 2, 0).contiguous()
        logits = logits.index_select(2, batch.annotator)
        logits = logits * encoded.complexity.index_select(0, batch.mention)
        given = logits.log_softmax(dim=1).gather(1, batch.label.expand(CLASSES, 1, -1))[:, 0]
        if self.options.weight_reconstruction:
            given = given + encoded.reliability.clamp_min(torch.finfo().tiny).log()
        likelihood = torch.zeros(CLASSES, len(batch.context)).index_add(1, batch.mention, given).T
        if self.options.reconstruct_context:
            # A Gaussian around each class's centre, less the term that no parameter changes.
            centres = self.class_codes() @ self.decoder_context
            likelihood = likelihood + batch.context @ centres.T - centres.square().sum(dim=1) / 2
        return likelihood

    def category_weights(self) -> Tensor:
        """Per-category reliability (§3.1.3), as (annotators + pooled, given class, true class)."""
        weights: Tensor = self.encoder_labels()
        return weights if self.encoder_top is None else weights @ self.encoder_top

    def penalty(self) -> Tensor:
        """Eq. 13."""
        sparse = [self.encoder_context, self.decoder_context, self.instance.crowd]
        sparse += [w.own for w in (self.instance, self.encoder_labels, self.decoder_labels)]
        sparse += [w for w in (self.encoder_top, self.decoder_bottom) if w is not None]
        complexity = [self.complexity_context, *self.complexity_labels.parameters()]
        l1 = torch.stack([weights.abs().sum() for weights in sparse]).sum()
        l2: Tensor = torch.cat([weights.flatten() for weights in complexity]).norm()
        return self.options.l1_weight * l1 + self.options.l2_weight * l2

    def forward(self, *arrays: Tensor) -> tuple[Tensor, ...]:
        """A `Batch`'s fields to an `Encoded`'s, as thinc passes plain tuples."""
        return tuple(self.encode(self.standardised(Batch(*arrays))))


def _of_votes(weights: Tensor, batch: Batch) -> Tensor:
    """Each vote's slice of weights that are indexed by annotator and given class."""
    return weights.flatten(0, 1).index_select(0, batch.annotator * CLASSES + batch.label)


def _paired_products(batch: Batch, weights: Tensor) -> Tensor:
    """context[mention] · weights[annotator] for each vote, without copying a row per vote."""
    if len(batch.mention) > len(batch.context) * len(weights):
        # Unseen annotators share a row of weights, so there can be more votes than a sparse
        # matrix has places. The whole product is then the smaller.
        return (batch.context @ weights.T)[batch.mention, batch.annotator]
    rows = torch.searchsorted(batch.mention, torch.arange(len(batch.context) + 1))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        pairs = torch.sparse_csr_tensor(
            rows,
            batch.annotator,
            torch.zeros(len(batch.mention)),
            (len(batch.context), len(weights)),
            check_invariants=False,
        )
    products: Tensor = torch.sparse.sampled_addmm(pairs, batch.context, weights.T).values()
    return products
