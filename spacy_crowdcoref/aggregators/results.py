"""From decisions to records."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import Any

from ..data.confidence import ALTERNATIVES
from ..data.fields import DO, LABELS, NR, PR, Cluster, Mention
from ..data.readings import has_reading, with_reading
from ..data.records import Link, Topic, unchecked_link, unchecked_replace
from .decisions import Decisions
from .votes import NO_TARGET, Votes

_CONFIDENCE_DECIMALS = 4


def results_of(topics: Iterable[Topic], votes: Votes, decisions: Decisions) -> Iterator[Topic]:
    """The topics that the votes came from, with the decisions in place of all the evidence."""
    all_links = _links(votes, decisions)
    for topic, text in zip(topics, votes.texts, strict=True):
        links = tuple(islice(all_links, len(text.mentions)))
        yield unchecked_replace(
            with_reading(topic, None) if has_reading(topic) else topic,
            mentions=tuple(text.mentions),
            annotations=(),
            clusters=_clusters(links),
            links=links,
        )


def _links(votes: Votes, decisions: Decisions) -> Iterator[Link]:
    spans = [span for text in votes.texts for span in text.mentions]

    def several(target: int) -> tuple[Mention, ...]:
        return tuple(spans[member] for member in votes.antecedents(target))

    labels = [LABELS[label] for label in decisions.label.tolist()]
    antecedents = [
        () if target == NO_TARGET else (spans[target],) if target >= 0 else several(target)
        for target in decisions.target.tolist()
    ]
    confidences = (decisions.confidence * votes.certainty).clip(0, 1).tolist()
    rounded = map(round, confidences, repeat(_CONFIDENCE_DECIMALS))

    extras: list[dict[str, Any] | None] = [None] * len(spans)
    mention, label, target, probability = decisions.alternatives
    probability = (probability * votes.certainty[mention]).round(_CONFIDENCE_DECIMALS)
    for own, code, named, chance in zip(
        *(c.tolist() for c in (mention, label, target, probability)), strict=True
    ):
        extra = extras[own] = extras[own] or {ALTERNATIVES: []}
        members = [list(spans[member]) for member in votes.antecedents(named)]
        extra[ALTERNATIVES].append(
            {"label": LABELS[code], "antecedents": members, "probability": chance}
        )
    return map(unchecked_link, spans, labels, antecedents, rounded, extras)


def _clusters(links: Sequence[Link]) -> tuple[Cluster, ...]:
    """`links_to_clusters` in one pass, as a decision joins only an earlier, referring mention."""
    clusters: list[list[Mention]] = []
    cluster_of: dict[Mention, list[Mention]] = {}
    for link in links:
        if link.label == DO and len(link.antecedents) == 1:
            cluster = cluster_of[link.mention] = cluster_of[link.antecedents[0]]
            cluster.append(link.mention)
        elif link.label not in (NR, PR):
            cluster = cluster_of[link.mention] = [link.mention]
            clusters.append(cluster)
    return tuple(map(tuple, clusters))
