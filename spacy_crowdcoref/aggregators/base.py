"""What every aggregation method offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import compress
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import CrowdCorefError
from .decisions import Decisions
from .options import Options
from .votes import Floats, Ints, Votes

Arrays = dict[str, NDArray[Any]]


OptionsT = TypeVar("OptionsT", bound=Options)


class VoteWeights(NamedTuple):
    values: Floats  # (votes,)
    # What the weights mean in this method, for a reader of the report.
    meaning: str


class Aggregator(ABC, Generic[OptionsT]):
    """A method and, once fitted, its parameters. `context` is (mentions, width), or None."""

    default_encoder: ClassVar[str] = "none"
    # Whether its scores were measured to hold with an encoder in 8-bit integers.
    suits_int8: ClassVar[bool] = False
    takes_context: ClassVar[bool] = False
    takes_trusted: ClassVar[bool] = False

    def __init__(self, options: OptionsT) -> None:
        self.options = options
        # Who was seen in fitting, and how many labels each gave.
        self.annotators: dict[str, int] = {}
        # Whose decisions were trusted in fitting, and so stay trusted.
        self.trusted: list[str] = []

    @property
    def name(self) -> str:
        return self.options.method

    @property
    def context_window(self) -> int:
        """How many tokens on each side of a mention are added to its context."""
        return 0

    def fit(self, votes: Votes, context: Floats | None, seed: int) -> None:
        self._fit(votes, context, seed)
        self.annotators = dict(zip(votes.annotators, votes.per_annotator().tolist(), strict=True))
        self.trusted = list(compress(votes.annotators, votes.trusted))

    def rows(self, annotators: Sequence[str]) -> Ints:
        """Each annotator's row of parameters. The unseen share the last, which is pooled."""
        row = {name: index for index, name in enumerate(self.annotators)}
        return np.array([row.get(name, len(row)) for name in annotators], dtype=np.int64)

    def reliability(self) -> dict[str, dict[str, float]]:
        """Figures for each annotator seen in fitting, the most reliable first."""
        figures = self._figures() if self.annotators else {}
        if not figures:
            return {}
        table = {
            name: {"labels": labels}
            | {figure: round(float(values[row]), 4) for figure, values in figures.items()}
            for row, (name, labels) in enumerate(self.annotators.items())
        }
        return dict(sorted(table.items(), key=lambda item: (-item[1]["reliability"], item[0])))

    @abstractmethod
    def _fit(self, votes: Votes, context: Floats | None, seed: int) -> None: ...

    @abstractmethod
    def predict(self, votes: Votes, context: Floats | None) -> Decisions: ...

    @abstractmethod
    def vote_weights(self, votes: Votes, context: Floats | None) -> VoteWeights: ...

    @abstractmethod
    def _figures(self) -> dict[str, Floats]:
        """Values by annotator row, "reliability" among them. Empty if the method learns none."""

    @abstractmethod
    def to_arrays(self) -> Arrays: ...

    @abstractmethod
    def from_arrays(self, arrays: Arrays) -> None: ...


def check_width(expected: int, received: int) -> None:
    if expected != received:
        raise CrowdCorefError(
            f"the model was trained on context of width {expected} and received width "
            f"{received}; use the encoder or the vectors that it was trained with"
        )
