"""Merge a crowd's coreference labels into chains. `__all__` is the whole public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data.records import Annotation, Document, Link, Topic
from .errors import CrowdCorefError
from .io.corpus import read
from .version import __version__ as __version__
from .web.display import show_topics_in_notebooks

if TYPE_CHECKING:
    from .api.aggregation import aggregate, train
    from .api.corpus import score, write
    from .doc.conversion import doc_to_topic, topic_to_doc

__all__ = [
    "Annotation",
    "CrowdCorefError",
    "Document",
    "Link",
    "Topic",
    "aggregate",
    "doc_to_topic",
    "read",
    "score",
    "topic_to_doc",
    "train",
    "write",
]

# Imported on first use, so that reading and converting never wait for NumPy, spaCy or torch.
_LAZY = {
    "aggregate": ".api.aggregation",
    "doc_to_topic": ".doc.conversion",
    "score": ".api.corpus",
    "train": ".api.aggregation",
    "write": ".api.corpus",
    "topic_to_doc": ".doc.conversion",
}

show_topics_in_notebooks()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
