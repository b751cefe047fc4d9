"""The methods by name. A method's code is imported only when it runs, as it brings NumPy or torch.

To add a method, give it an `Aggregator` and an `Options` class, and an entry in `CATALOGUE`.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import check_choice
from .autoencoder.options import AutoencoderOptions
from .entity.options import EntityOptions, EntityV2Options
from .majority.options import MajorityOptions
from .mpa.options import MPAOptions
from .options import Options

if TYPE_CHECKING:
    from .base import Aggregator


class Method(NamedTuple):
    options: type[Options]
    # "module:Class"
    aggregator: str


DEFAULT_METHOD = "entity"

# Of a method's versions the newest comes last, and its short name stands for that one.
CATALOGUE = [
    Method(EntityOptions, f"{__package__}.entity.method:Entity"),
    Method(EntityV2Options, f"{__package__}.entity.method_v2:EntityV2"),
    Method(AutoencoderOptions, f"{__package__}.autoencoder.method:Autoencoder"),
    Method(MPAOptions, f"{__package__}.mpa.method:MPA"),
    Method(MajorityOptions, f"{__package__}.majority.method:Majority"),
]


def versions() -> dict[str, Method]:
    """By the registered name, such as "crowdcoref.MPA.v1", which a stored model gives."""
    return {method.options.method: method for method in CATALOGUE}


def methods() -> dict[str, Method]:
    """By the short name, such as "mpa"."""
    return {short_name(name): method for name, method in versions().items()}


def short_name(method: str) -> str:
    return method.split(".")[1].lower() if method in versions() else method


def configure(method: str, options: Mapping[str, Any] | None = None) -> Options:
    if not isinstance(method, str) or method not in versions():
        check_choice("method", method, methods())
    return (methods() | versions())[method].options.parse(options or {})


def create(options: Options) -> "Aggregator[Any]":
    aggregator: Aggregator[Any] = resolve_name(versions()[options.method].aggregator)(options)
    return aggregator
