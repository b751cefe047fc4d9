"""What a user can ask of an aggregation, whichever way they ask it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..data.fields import as_id, as_object
from ..embeddings.encoder import PRECISIONS
from ..errors import CrowdCorefError, check_choice, show
from ..formats.common.files import PathLike
from ..resolver.resolving import ResolverName

# Two values of `encoder` that name no transformer.
NO_ENCODER = "none"
USER_VECTORS = "vectors"

# A file of token vectors, or an array for each topic id.
Vectors = PathLike | Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """None stands for the trained model's value or, without a model, for the default.

    Each value is checked here. `Engine.of` then checks that they suit the method.
    """

    method: str | None = None
    options: Mapping[str, Any] | None = None
    model: PathLike | None = None
    encoder: PathLike | None = None
    vectors: Vectors | None = None
    # It gives the topics their readings, in place of any that they have.
    resolver: ResolverName | None = None
    trusted: Iterable[str | int] = ()
    exclude: Iterable[str | int] = ()
    # A file, or topics. It recalibrates the confidences, and changes no decision.
    gold: PathLike | Iterable[Any] | None = None
    seed: int = 0
    precision: str | None = None
    device: str | None = None
    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        # An iterator would be empty the second time that it is read.
        object.__setattr__(self, "trusted", _names(self.trusted, "a trusted annotator"))
        object.__setattr__(self, "exclude", _names(self.exclude, "an excluded annotator"))
        if both := set(self.trusted) & set(self.exclude):
            raise CrowdCorefError(f"annotator {show(min(both))} is trusted and excluded; keep one")
        if self.options is not None:
            as_object(self.options, "the options")
        if type(self.seed) is not int or not 0 <= self.seed < 2**32:
            raise CrowdCorefError(f"the seed must be from 0 to 2**32 - 1, not {show(self.seed)}")
        if self.vectors is not None and self.encoder not in (None, USER_VECTORS):
            raise CrowdCorefError("give an encoder or vectors, not both")
        if self.precision is not None:
            check_choice("precision", self.precision, PRECISIONS)
        if self.device is not None:
            from ..embeddings.devices import find_device

            find_device(self.device)

    @property
    def encoder_name(self) -> str | None:
        if self.vectors is not None:
            return USER_VECTORS
        return os.fspath(self.encoder) if self.encoder else None


def _names(given: Iterable[str | int], role: str) -> Sequence[str]:
    return sorted({as_id(name, role) for name in ([given] if isinstance(given, str) else given)})
