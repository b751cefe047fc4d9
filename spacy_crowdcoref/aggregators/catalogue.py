"""The methods by name. Each is imported only when asked for: the autoencoder brings torch."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import check_choice
from .options import AutoencoderOptions, EntityOptions, MajorityOptions, MPAOptions, Options

if TYPE_CHECKING:
    from .base import Aggregator

DEFAULT_METHOD = "entity"

# A short name stands for the newest version. A stored model names its own version.
METHODS: dict[str, type[Options]] = {
    "entity": EntityOptions,
    "autoencoder": AutoencoderOptions,
    "mpa": MPAOptions,
    "majority": MajorityOptions,
}
_CLASSES: dict[type[Options], tuple[str, str]] = {
    EntityOptions: (".entity.method", "Entity"),
    AutoencoderOptions: (".autoencoder.method", "Autoencoder"),
    MPAOptions: (".mpa", "MPA"),
    MajorityOptions: (".majority", "Majority"),
}
VERSIONS = {options.method: options for options in _CLASSES}


def configure(method: str, options: Mapping[str, Any] | None = None) -> Options:
    if not isinstance(method, str) or method not in VERSIONS:
        check_choice("method", method, METHODS)
    return (METHODS | VERSIONS)[method].parse(options or {})


def create(options: Options) -> "Aggregator[Any]":
    module, name = _CLASSES[type(options)]
    aggregator: Aggregator[Any] = getattr(import_module(module, __package__), name)(options)
    return aggregator


def short_name(method: str) -> str:
    """The method without its version: "mpa" for "crowdcoref.MPA.v1"."""
    return method.split(".")[1].lower() if method in VERSIONS else method
