"""Reading the usual, flawless labels at a fraction of the cost of the full checks.

Each function gives None if anything needs converting or explaining, and the full checks then run.
Spans are looked up among the topic's offered mentions, which checks them and shares their memory.
"""

from collections.abc import Callable
from itertools import starmap
from operator import lt
from typing import Any, TypeVar

import msgspec

from .fields import DO, LABELS, PR, Cluster, Mention

T = TypeVar("T")

# For each offered mention, a tuple of it alone. Most clusters and most antecedents are that.
Offered = dict[Mention, tuple[Mention]]

_LABELS = dict(zip(LABELS, LABELS, strict=True))


def mentions_in(value: Any) -> tuple[Mention, ...] | None:
    if not isinstance(value, list | tuple):  # msgspec would take a set too
        return None
    try:
        spans = msgspec.convert(value, tuple[Mention, ...])
    except msgspec.ValidationError:
        return None
    is_sorted = all(map(lt, ((0, 0), *spans), spans))
    return spans if is_sorted and all(starmap(lt, spans)) else None


def clusters_on(offered: Offered, value: Any) -> tuple[Cluster, ...] | None:
    if type(value) is not list:
        return None
    # Each span is taken out, so that one which comes twice is missed.
    take = offered.copy().pop
    try:
        clusters = [
            take(cluster[0]) if len(cluster) == 1 else tuple([take(span)[0] for span in cluster])
            for cluster in msgspec.convert(value, tuple[Cluster, ...])
        ]
    except (KeyError, msgspec.ValidationError):
        return None
    return tuple(clusters) if all(clusters) else None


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
    except (KeyError, TypeError, ValueError):
        return None
    return tuple(links.values()) if len(links) == len(value) else None


def _key(span: Any) -> Mention:
    start, end = span
    if type(span) is not list or type(start) is not int or type(end) is not int:
        raise TypeError
    return start, end
