"""Leaving some annotators' labels out."""

from collections.abc import Collection

from ..data.records import Topic, unchecked_replace


def without_annotators(topic: Topic, names: Collection[str]) -> Topic:
    if not names:
        return topic
    kept = tuple(a for a in topic.annotations if a.annotator not in names)
    return unchecked_replace(topic, annotations=kept)
