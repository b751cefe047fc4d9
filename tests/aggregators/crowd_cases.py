"""Crowds and readings made from gold, for the tests of the entity model."""

from dataclasses import replace
from itertools import pairwise
from random import Random

from spacy_crowdcoref import Annotation
from spacy_crowdcoref.data.readings import Reading, with_reading
from spacy_crowdcoref.data.views import clusters_of, links_of, mentions_of


def repeated(gold, times):
    return [replace(t, id=f"{t.id}-{n}") for n in range(times) for t in gold]


def added(crowd, make):
    """`make` gives a topic's further annotations."""
    return [replace(t, annotations=(*t.annotations, *make(t))) for t in crowd]


def moved(clusters, rate, random):
    """The clusters with some mentions moved to another, or left alone."""
    entity = {span: n for n, cluster in enumerate(clusters) for span in cluster}
    groups = {}
    for span, own in entity.items():
        if random.random() < rate:
            own = random.choice([random.randrange(len(clusters)), span])
        groups.setdefault(own, []).append(span)
    return list(groups.values())


def with_copies(crowd, source, rate=0.0, seed=0):
    """Two more accounts, one in each style, hand in the clusters that `source` gives."""
    random = Random(seed)

    def copies(topic):
        clusters = source(topic, random)
        first, second = (Annotation(n, clusters=moved(clusters, rate, random)) for n in "xy")
        return first, Annotation("y", links=links_of(second))

    return added(crowd, copies)


def at_random(topic, random):
    return moved([[span] for span in topic.mentions], 1, random)


def reading_from(key, sureness=0.95, random=None):
    """A reading that gives gold's answers, or with `random` any, so much probability."""
    mentions = mentions_of(key)
    place = {span: n for n, span in enumerate(mentions)}
    clusters = moved([[span] for span in mentions], 1, random) if random else clusters_of(key)
    nearest = {
        place[later]: place[earlier]
        for cluster in map(sorted, clusters)
        for earlier, later in pairwise(cluster)
    }
    places = range(len(mentions))
    return Reading(
        resolver="test",
        mentions=tuple(mentions),
        new=tuple(1 - sureness if n in nearest else sureness for n in places),
        antecedents=tuple(((nearest[n], sureness),) if n in nearest else () for n in places),
        seen_from=(0,) * len(mentions),
    )


def read_as(crowd, gold, **settings):
    return [
        with_reading(t, reading_from(key, **settings)) for t, key in zip(crowd, gold, strict=True)
    ]
