"""A corpus reader for spaCy configs. The stock reader drops crowd labels, which are our input."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..data.pairing import counterparts
from ..data.records import Topic
from ..data.views import clusters_of, has_chains
from ..doc.conversion import topic_to_doc
from ..embeddings.user_vectors import VectorSource
from ..errors import CrowdCorefError, at, show_some, warn
from ..io.corpus import read


@registry.readers("crowdcoref.Corpus.v1")
def create_reader(
    path: Path | str | None, gold: Path | str | None = None, vectors: Path | str | None = None
) -> Callable[[Language], Iterator[Example]]:
    """Crowd labels go on `example.predicted`, and gold only on `example.reference`.

    Gold comes from the file `gold`, by id or by text, or else from the records themselves.
    """

    @cache  # spaCy calls a reader again for every epoch and evaluation
    def pairs() -> list[tuple[Topic, Topic]]:
        if path is None:
            raise CrowdCorefError("the corpus has no path; set --paths.train and --paths.dev")
        topics = read(path)
        keys = _gold_by_id(topics, gold) if gold else _own_gold(topics)
        return [(task, _reference(keys.get(task.id, task), task)) for task in map(_task, topics)]

    def examples(nlp: Language) -> Iterator[Example]:
        source = VectorSource(vectors) if vectors else None
        for task, reference in pairs():
            predicted = topic_to_doc(task, nlp.vocab)
            if source is not None:
                predicted.tensor = np.asarray(source[task.id])
            yield Example(predicted, topic_to_doc(reference, nlp.vocab))

    return examples


def _own_gold(topics: list[Topic]) -> dict[str, Topic]:
    """A record that went through the aggregator holds its crowd's consensus, which is no gold."""
    aggregated = [
        topic.id
        for topic in topics
        if topic.annotations and any(link.confidence is not None for link in topic.links or ())
    ]
    if aggregated:
        warn(
            f"the chains of topic {show_some(aggregated)} are its crowd's own consensus, and are "
            "not used as gold; name a file of gold"
        )
    excluded = set(aggregated)
    return {topic.id: topic for topic in topics if topic.id not in excluded}


def _task(topic: Topic) -> Topic:
    return replace(topic, clusters=None, links=None)


def _reference(topic: Topic, task: Topic) -> Topic:
    clusters = clusters_of(topic) if has_chains(topic) else None
    return replace(topic, spaces=task.spaces, annotations=(), mentions=None, clusters=clusters)


def _gold_by_id(topics: list[Topic], path: Path | str) -> dict[str, Topic]:
    keys = read(path)
    with at(path):
        return counterparts(topics, keys)
