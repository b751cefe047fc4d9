"""The autoencoder's variants, as options."""

from typing import Any

Variants = dict[str, dict[str, Any]]

RELIABILITIES: Variants = {
    "per-category": {"reliability": "category"},
    "per-category + overall": {"reliability": "overall"},
    "per-category + per-instance": {},
}
ABLATIONS: Variants = {
    "without pre-training": {"pretrain": False},
    "reconstruct labels and embedding": {"reconstruct_context": True},
    "2-layer autoencoder": {"layers": 2},
    "wider context (window 3)": {"context_window": 3},
}
# The paper's own value of each option whose default departs from it.
LITERAL: dict[str, Any] = {
    "learning_rate": 0.001,
    "kl_weight": 0.0001,
    "decoder_start": "random",
    "weight_reconstruction": True,
    "expectation": "sample",
    "prior_smoothing": 0.0,
    "standardize": False,
    "share_weights": False,
    "vote_weight": "raw",
}
