"""From raw text and a crowd to a coreference corpus. `__all__` is the whole public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data.records import Annotation, Document, Link, Topic
from .errors import CrowdCorefError
from .version import __version__ as __version__
from .web.display import show_topics_in_notebooks

if TYPE_CHECKING:
    from .api.aggregation import aggregate, train
    from .api.consensus import explain
    from .api.corpus import score, write
    from .api.mentions import find_mentions
    from .api.passages import split, stitch
    from .api.resolving import resolve, train_resolver
    from .doc.conversion import doc_to_topic, topic_to_doc
    from .doc.displacy import render_chains
    from .io.corpus import read
    from .planning.forecasts import plan
    from .release.writing import write_release
    from .report.writing import write_report

__all__ = [
    "Annotation",
    "CrowdCorefError",
    "Document",
    "Link",
    "Topic",
    "aggregate",
    "doc_to_topic",
    "explain",
    "find_mentions",
    "plan",
    "read",
    "render_chains",
    "resolve",
    "score",
    "split",
    "stitch",
    "topic_to_doc",
    "train",
    "train_resolver",
    "write",
    "write_release",
    "write_report",
]

# Imported on first use, so that reading and converting never wait for NumPy, spaCy or torch.
_FUNCTIONS = {
    ".api.aggregation": ("aggregate", "train"),
    ".api.consensus": ("explain",),
    ".api.corpus": ("score", "write"),
    ".api.mentions": ("find_mentions",),
    ".api.passages": ("split", "stitch"),
    ".api.resolving": ("resolve", "train_resolver"),
    ".doc.conversion": ("doc_to_topic", "topic_to_doc"),
    ".doc.displacy": ("render_chains",),
    ".io.corpus": ("read",),
    ".planning.forecasts": ("plan",),
    ".release.writing": ("write_release",),
    ".report.writing": ("write_report",),
}

show_topics_in_notebooks()


def __getattr__(name: str) -> Any:
    for module, names in _FUNCTIONS.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
