"""Each method's settings. A spaCy config names one of these classes by its `method`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from ..errors import CrowdCorefError, check_choice, show


@dataclass(frozen=True, kw_only=True)
class Options:
    """A subclass adds fields, each with a default of the field's type."""

    # The registered name, which is stored with a model. Changed mathematics needs a new one.
    method: ClassVar[str]

    def __post_init__(self) -> None:
        for field in fields(self):
            value, kind = getattr(self, field.name), type(field.default)
            if type(value) is not kind and (kind, type(value)) != (float, int):
                raise CrowdCorefError(
                    f"option {field.name} needs a value like {field.default!r}, not {show(value)}"
                )
            if isinstance(value, int | float) and not 0 <= value < float("inf"):
                raise CrowdCorefError(f"option {field.name} must be 0 or more, not {value}")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        for name in given:
            if not names:
                raise CrowdCorefError(f"this method has no options, so leave out {show(name)}")
            check_choice("option", name, names)
        return cls(**given)


@dataclass(frozen=True, kw_only=True)
class EntityOptions(Options):
    method = "crowdcoref.Entity.v1"

    iterations: int = 6
    word_prior: bool = True
    # How many times worse a missed link is than a false one.
    link_preference: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.link_preference == 0:
            raise CrowdCorefError("option link_preference must be above 0")


@dataclass(frozen=True, kw_only=True)
class MajorityOptions(Options):
    method = "crowdcoref.Majority.v1"


@dataclass(frozen=True, kw_only=True)
class MPAOptions(Options):
    method = "crowdcoref.MPA.v1"

    iterations: int = 500
    tolerance: float = 0.0001


@dataclass(frozen=True, kw_only=True)
class AutoencoderOptions(Options):
    method = "crowdcoref.Autoencoder.v1"

    # Table 3's variants.
    reliability: str = "instance"
    complexity: bool = True
    # Table 5's ablations.
    pretrain: bool = True
    reconstruct_context: bool = False
    layers: int = 1
    context_window: int = 0
    # Section 4.
    l1_weight: float = 0.005
    l2_weight: float = 0.5
    pretrain_epochs: int = 100
    epochs: int = 300
    patience: int = 30
    # Departures from the paper, which docs/autoencoder.md explains.
    learning_rate: float = 0.01
    kl_weight: float = 0.3
    decoder_start: str = "confusions"
    weight_reconstruction: bool = False
    expectation: str = "enumerate"
    prior_smoothing: float = 1.0
    standardize: bool = True
    share_weights: bool = True
    vote_weight: str = "softplus"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("reliability", self.reliability, ("instance", "overall", "category"))
        check_choice("number of layers", self.layers, (1, 2))
        check_choice("decoder_start", self.decoder_start, ("confusions", "random"))
        check_choice("expectation", self.expectation, ("enumerate", "sample"))
        check_choice("vote_weight", self.vote_weight, ("softplus", "raw"))
        if self.learning_rate == 0:
            raise CrowdCorefError("option learning_rate must be above 0")
