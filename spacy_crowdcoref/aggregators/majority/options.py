"""The options of `majority`."""

from dataclasses import dataclass

from ..options import Options


@dataclass(frozen=True, kw_only=True)
class MajorityOptions(Options):
    method = "crowdcoref.Majority.v1"
