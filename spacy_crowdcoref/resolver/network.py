"""The head: a score for each pair of a mention and a candidate antecedent, and one for "new"."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad, relu

from .candidates import VECTORS, Batch
from .surface import MENTION_FEATURES, PAIR_FEATURES

# The score of a pair that is not compared.
IMPOSSIBLE = -1e4

# Chosen on held-out GUM and LitBank documents.
_VECTOR_DROPOUT = 0.4
_PROFILE_DROPOUT = 0.2
_MENTION_DROPOUT = 0.1


class Head(nn.Module):
    def __init__(self, *, attention_heads: int, width: int, hidden: int = 64) -> None:
        super().__init__()
        self.vectors = nn.Linear(3 * width, hidden)
        self.profile = nn.Linear(3 * attention_heads, hidden)
        self.mention = nn.Linear(MENTION_FEATURES, hidden)
        self.attention = nn.Linear(2 * attention_heads, hidden, bias=False)
        self.pair = nn.Linear(PAIR_FEATURES + VECTORS + 1, hidden)
        self.later, self.earlier, self.product = (nn.Linear(hidden, hidden) for _ in range(3))
        self.link = nn.Linear(hidden, 1)
        self.new = nn.Sequential(
            nn.Linear(hidden + attention_heads, hidden), nn.GELU(), nn.Linear(hidden, 1)
        )

    def forward(self, batch: Batch) -> Tensor:
        """(fresh mentions, places + 1). The last column is "new"."""
        vectors = batch.memory.vectors.index_select(0, batch.places)[:, 2:].flatten(1).float()
        # Bytes become values near 0, with a spread near 1, here and for the pairs.
        profiles = (batch.memory.attention.index_select(0, batch.places).float() - 140) / 60
        mentions = (
            self.vectors(self._dropout(vectors, _VECTOR_DROPOUT))
            + self.profile(self._dropout(profiles.flatten(1), _PROFILE_DROPOUT))
            + self.mention(batch.mention_features)
        )
        mentions = self._dropout(gelu(mentions), _MENTION_DROPOUT)

        attention = self.attention(batch.attention.float().sub_(80).clamp_(min=-40).div_(50))
        pairs = (
            self.pair(batch.pair_features.float())
            + pad(attention, (0, 0, 0, len(batch.later) - len(attention)))
            + self.later(mentions).index_select(0, batch.later)
            + self.earlier(mentions).index_select(0, batch.earlier)
            + self.product(
                mentions.index_select(0, batch.later) * mentions.index_select(0, batch.earlier)
            )
        )
        scores = torch.full((batch.count, len(batch.places)), IMPOSSIBLE)
        scores[batch.later - len(batch.places), batch.earlier] = self.link(relu(pairs))[:, 0]
        alone = torch.cat([mentions, profiles[:, 2]], dim=1)[-batch.count :]
        return torch.cat([scores, self.new(alone)], dim=1)

    def _dropout(self, values: Tensor, rate: float) -> Tensor:
        """One random byte for each value. Torch's own dropout is several times slower on a CPU."""
        if not self.training:
            return values
        draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[: values.numel()].view(values.shape) >= int(256 * rate)
        return values * kept.float().div_(1 - rate)
