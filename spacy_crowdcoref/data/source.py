"""What a topic's original file held beyond its text and chains, kept in one extra field.

Users can edit that field, so whatever is read from it is checked first.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, NamedTuple

from ..errors import CrowdCorefError, at
from .fields import Cluster, Mention, as_list, as_mention
from .records import Topic, unchecked_replace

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


class Word(NamedTuple):
    """A token's analysis, as CoNLL-U has it. What is unknown is the empty string."""

    lemma: str
    upos: str
    xpos: str
    feats: str
    # The token that it depends on, counted across the topic, or -1 for a root.
    head: int
    deprel: str


def with_parse(
    topic: Topic, words: Sequence[Word], types: Mapping[Mention, str] | None = None
) -> Topic:
    """The topic with a word for each token and its mentions' entity types, to go into CoNLL-U."""
    source = dict(source_of(topic))
    if source.get("format") == "conllu":
        return topic
    source["words"] = [[w.lemma, w.upos, w.xpos, w.feats, w.deprel] for w in words]
    if any(word.deprel for word in words):
        source["parents"] = [word.head for word in words]
    if types:
        source["types"] = [[*mention, name] for mention, name in sorted(types.items())]
    return unchecked_replace(topic, extra={**(topic.extra or {}), SOURCE: source})


def parse_of(topic: Topic) -> list[Word] | None:
    """What `with_parse` was given, unless the number of tokens has changed since."""
    source = source_of(topic)
    with _checked():
        rows = source.get("words", ())
        heads = source.get("parents") or [-1] * len(rows)
        if not rows or not len(rows) == len(heads) == len(topic.tokens):
            return None
        return [
            Word(str(lemma), str(upos), str(xpos), str(feats), int(head), str(deprel))
            for (lemma, upos, xpos, feats, deprel), head in zip(rows, heads, strict=True)
        ]


def types_of(topic: Topic) -> dict[Mention, str]:
    with _checked():
        return {(start, end): str(name) for start, end, name in source_of(topic).get("types", ())}


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError):
        raise CrowdCorefError(f"{SOURCE} is damaged; convert the file again") from None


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
        with _checked():
            self._given = {(start, end): int(head) for start, end, head in source.get("heads", ())}
            self._parents = [int(parent) for parent in source.get("parents", ())]
        if max(self._parents, default=-1) < 0:  # a file without a parse
            self._parents = []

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

    def moved(
        self, places: Mapping[Mention, Mention], move: Callable[[Mention], Mention | None]
    ) -> "Heads":
        """The heads of the mentions in `places`, on the tokens to which they were moved."""
        heads = copy(self)
        heads._given, heads._parents = {}, []
        for old, new in places.items():
            head = self.get(old)
            word = None if head is None else move((head, head + 1))
            if word is not None and new[0] < word[1] <= new[1]:
                heads._given[new] = word[1] - 1
        return heads

    def _depth(self, token: int) -> int:
        above = set()
        while 0 <= token < len(self._parents) and token not in above:
            above.add(token)
            token = self._parents[token]
        return len(above)
