"""What the figures of the autoencoder's paper show of a fitted model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..aggregators.autoencoder.options import AutoencoderOptions
from ..aggregators.base import Aggregator
from ..aggregators.votes import Floats, Ints, Votes

if TYPE_CHECKING:
    from ..aggregators.autoencoder.method import Autoencoder


@dataclass(frozen=True)
class AutoencoderState:
    options: AutoencoderOptions
    context: Floats | None  # (mentions, width)
    complexity: Floats  # (mentions,) NaN for a mention without votes
    reliability: Floats  # (votes,)
    matrices: Floats  # (the votes' annotators, true class, given class)
    class_counts: Ints  # (epochs, classes)


def autoencoder_state(
    aggregator: Aggregator[Any], votes: Votes, context: Floats | None
) -> AutoencoderState | None:
    if not isinstance(aggregator.options, AutoencoderOptions):
        return None
    from ..aggregators.autoencoder.method import inputs_of

    model = cast("Autoencoder", aggregator)
    rows = model.rows(votes.annotators)
    voted, inputs = inputs_of(votes, context, rows[votes.annotator])
    complexity = np.full(votes.mention_count, np.nan)
    _, complexity[voted], reliability = model.model.predict(inputs)
    matrices = model.network.category_weights().detach().numpy()[rows].transpose(0, 2, 1)
    return AutoencoderState(
        model.options, context, complexity, reliability, matrices, model.record["class_counts"]
    )
