"""The options of `mpa`."""

from dataclasses import dataclass

from ..options import Options


@dataclass(frozen=True, kw_only=True)
class MPAOptions(Options):
    method = "crowdcoref.MPA.v1"

    iterations: int = 500
    tolerance: float = 0.0001
