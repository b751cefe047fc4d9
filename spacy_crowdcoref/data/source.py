"""What a topic's original file held beyond its text and chains, kept in one extra field.

Users can edit that field, so whatever is read from it is checked first.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import CrowdCorefError, at
from .fields import Cluster, Mention, as_list, as_mention
from .records import Topic

SOURCE = "crowdcoref_source"

# The values of "tokens" in a source that has no text: mentions' ids, or mere placeholders.
NAMES, PLACEHOLDERS = "names", "placeholders"


def source_of(topic: Topic) -> Mapping[str, Any]:
    source = (topic.extra or {}).get(SOURCE)
    return source if isinstance(source, Mapping) else {}


def source_lines(topic: Topic, format: str) -> list[str] | None:
    source = source_of(topic)
    lines = source.get("lines")
    if source.get("format") != format or not isinstance(lines, list):
        return None
    return lines if all(isinstance(line, str) for line in lines) else None


def without_repeats(listed: Iterable[Iterable[Mention]]) -> tuple[Cluster, ...]:
    """As in the CoNLL reference scorer, a span listed twice stays in its first cluster."""
    seen: set[Mention] = set()
    clusters = []
    for mentions in listed:
        if fresh := set(mentions) - seen:
            clusters.append(tuple(sorted(fresh)))
            seen |= fresh
    return tuple(sorted(clusters))


def listed_clusters(topic: Topic) -> list[Cluster] | None:
    """The clusters of a CoNLL-U file that has a span in two entities, unless they have changed."""
    with at(SOURCE):
        listed = [
            tuple(map(as_mention, as_list(cluster, "a cluster")))
            for cluster in as_list(source_of(topic).get("listed", ()), "'listed'")
        ]
    return listed if listed and without_repeats(listed) == topic.clusters else None


class Heads:
    """Mentions' head tokens: as their file gives them, or else by its dependency tree."""

    def __init__(self, topic: Topic) -> None:
        source = source_of(topic)
        try:
            self._given = {(start, end): int(head) for start, end, head in source.get("heads", ())}
            self._parents = [int(parent) for parent in source.get("parents", ())]
        except (TypeError, ValueError):
            raise CrowdCorefError(f"{SOURCE} is damaged; convert the file again") from None

    def get(self, mention: Mention) -> int | None:
        start, end = mention
        if mention in self._given:
            return self._given[mention]
        if end - start == 1:
            return start
        if end > len(self._parents):
            return None
        tops = [token for token in range(start, end) if not start <= self._parents[token] < end]
        return min(tops, key=self._depth, default=start)

    def _depth(self, token: int) -> int:
        above = set()
        while 0 <= token < len(self._parents) and token not in above:
            above.add(token)
            token = self._parents[token]
        return len(above)
