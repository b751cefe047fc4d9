"""Reading the usual, flawless labels at a fraction of the cost of the full checks.

Each function gives None if anything needs converting or explaining, and the full checks then run.
Spans are looked up among the topic's offered mentions, which checks them and shares their memory.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from .fields import DO, LABELS, PR, Cluster, Mention, first_repeat

T = TypeVar("T")

# For each offered mention, a tuple of it alone. Most clusters and most antecedents are that.
Offered = dict[Mention, tuple[Mention]]

_LABELS = dict(zip(LABELS, LABELS, strict=True))
_MISFITS = (KeyError, TypeError, ValueError)


def clusters_on(offered: Offered, value: Any) -> tuple[Cluster, ...] | None:
    if type(value) is not list:
        return None
    clusters: list[Cluster] = []
    spans: list[Mention] = []
    try:
        for cluster in value:
            if type(cluster) is not list or not cluster:
                return None
            for span in cluster:
                start, end = span
                if type(span) is not list or type(start) is not int or type(end) is not int:
                    return None
                alone = offered[start, end]
                spans += alone
            clusters.append(alone if len(cluster) == 1 else tuple(spans[-len(cluster) :]))
    except _MISFITS:
        return None
    return None if first_repeat(spans) else tuple(clusters)


def links_on(
    offered: Offered, value: Any, make: Callable[[Mention, str, tuple[Mention, ...]], T]
) -> tuple[T, ...] | None:
    """For links without a confidence or extra fields."""
    if type(value) is not list:
        return None
    links = {}
    try:
        for link in value:
            if type(link) is not dict or len(link) != 2 + ("antecedents" in link):
                return None
            (mention,), label = offered[_key(link["mention"])], _LABELS[link["label"]]
            given = link.get("antecedents", [])
            antecedents: tuple[Mention, ...] = ()
            if type(given) is not list or (label not in (DO, PR) if given else label == DO):
                return None
            if len(given) == 1:
                antecedents = offered[_key(given[0])]
            elif given:
                antecedents = tuple(sorted({offered[_key(span)][0] for span in given}))
            if mention in antecedents:
                return None
            links[mention] = make(mention, label, antecedents)
    except _MISFITS:
        return None
    return tuple(links.values()) if len(links) == len(value) else None


def _key(span: Any) -> Mention:
    start, end = span
    if type(span) is not list or type(start) is not int or type(end) is not int:
        raise TypeError
    return start, end
