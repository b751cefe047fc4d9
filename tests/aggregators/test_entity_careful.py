"""Careful people agree against a crowd that shares its mistakes, and are no copies for that."""

from dataclasses import replace
from random import Random

from helpers import conll

from spacy_crowdcoref import Annotation, aggregate


def with_slips(clusters, rate, random):
    clusters = [list(cluster) for cluster in clusters]
    for cluster in clusters:
        for mention in list(cluster):
            if random.random() < rate:
                cluster.remove(mention)
                random.choice(clusters).append(mention)
    return [cluster for cluster in clusters if cluster]


def test_a_careful_pair_is_neither_named_nor_discounted(gold):
    texts = [replace(t, id=f"{t.id}-{n}", links=None) for t in gold for n in range(4)]
    random, topics = Random(0), []
    for text in texts:
        misread = with_slips(text.clusters, 0.1, random)
        people = [Annotation(name, clusters=with_slips(misread, 0.12, random)) for name in "abc"]
        people += [Annotation(n, clusters=with_slips(text.clusters, 0.01, random)) for n in "xy"]
        topics.append(replace(text, annotations=people, clusters=None))
    results = aggregate(topics)
    assert results.copies == []
    assert conll(texts, results) > 0.94
