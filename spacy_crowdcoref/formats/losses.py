"""Counting what a reader leaves out and what a format cannot hold, for one warning per file."""

from collections import Counter
from collections.abc import Collection

from ..data.fields import NR, PR, Cluster
from ..data.records import Topic
from ..data.source import SOURCE
from ..data.views import clusters_of, has_chains, mentions_of
from ..errors import warn


class Losses(Counter[str]):
    """Counts by a plural noun phrase."""

    def report(self, place: object) -> None:
        if parts := [f"{count} {what}" for what, count in sorted(self.items()) if count]:
            warn(f"{place}: left out {', '.join(parts)}")


def chains_to_write(topic: Topic, losses: Losses, holds: Collection[str] = ()) -> list[Cluster]:
    """The clusters, for a format that has one set of them. The rest is counted as lost, but for
    what the format `holds`. A lone annotation stands in for absent chains."""
    lone = not has_chains(topic) and len(topic.annotations) == 1
    chains = topic.annotations[0] if lone else topic
    clusters = clusters_of(chains)
    links = chains.links or ()
    decided = {*mentions_of(topic), *(link.mention for link in links)}.union(*clusters)
    lost = {
        "annotations": 0 if lone else len(topic.annotations),
        "NR and PR mentions": sum(link.label in (NR, PR) for link in links),
        "split antecedents": sum(len(k.antecedents) > 1 and k.label != PR for k in links),
        "confidences": sum(link.confidence is not None for link in links),
        "undecided mentions": len(set(topic.mentions or ()) - decided),
        "document boundaries": max(len(topic.documents) - 1, 0),
        "extra fields": len({*(topic.meta or ()), *(topic.extra or ())} - {SOURCE, *holds}),
    }
    losses.update({what: count for what, count in lost.items() if what not in holds})
    return list(clusters)
