"""The options of `autoencoder`."""

from dataclasses import dataclass

from ...errors import CrowdCorefError, check_choice
from ..options import Options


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
    # Departures from the paper, which docs/methods.md explains.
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

    def _unused(self, *, has_context: bool) -> set[str]:
        unused = set()
        if not has_context:
            unused |= {"context_window", "reconstruct_context", "standardize"}
        if not self.pretrain:
            unused |= {"pretrain_epochs", "decoder_start"}
        return unused
