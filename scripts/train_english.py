"""Trains the `english` resolver on a folder with gum.jsonl and litbank.jsonl, as records.

Tasks differ from these corpora in two ways, so GUM is first made more like them: tasks offer
spans that refer to nothing, and dialogue may name its speakers.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from spacy_crowdcoref import Topic, read
from spacy_crowdcoref.api.resolving import train_resolver
from spacy_crowdcoref.data.speakers import with_speakers
from spacy_crowdcoref.data.views import mentions_of

DIALOGUE = ("GUM_conversation", "GUM_interview", "GUM_court")
FIRST_PERSON = {"i", "me", "my", "mine", "myself"}
SECOND_PERSON = {"you", "your", "yours", "yourself"}


def training_topics(folder: Path) -> list[Topic]:
    gum = [with_empty_pronouns(topic) for topic in read(folder / "gum.jsonl")]
    # Every second one stays as it is, since many tasks name no speakers.
    named = [topic.id for topic in gum if topic.id.startswith(DIALOGUE)][::2]
    gum = [with_inferred_speakers(topic) if topic.id in named else topic for topic in gum]
    return gum + read(folder / "litbank.jsonl")


def with_empty_pronouns(topic: Topic) -> Topic:
    """GUM marks whatever refers, so an "it" or "there" that it leaves out refers to nothing."""
    mentions = mentions_of(topic)
    edges = {token for start, end in mentions for token in (start, end - 1)}
    empty = [
        (index, index + 1)
        for index, token in enumerate(topic.tokens)
        if token.lower() in ("it", "there") and index not in edges
    ]
    return replace(topic, mentions=sorted(mentions + empty))


def with_inferred_speakers(topic: Topic) -> Topic:
    """A sentence is spoken by its "I", or else by the latest speaker who is not its "you"."""
    chain_at = {s: chain for chain in topic.clusters for s, end in chain if end == s + 1}
    names, recent, speakers = {}, [], []
    for start, end in pairwise([*topic.sentence_starts, len(topic.tokens)]):
        speaking, addressed = (
            [chain_at.get(i) for i in range(start, end) if topic.tokens[i].lower() in words]
            for words in (FIRST_PERSON, SECOND_PERSON)
        )
        options = [*filter(None, speaking), *(c for c in recent if c not in addressed), ()]
        speaker = options[0]
        recent = [speaker, *(chain for chain in recent if chain != speaker)]
        names.setdefault(speaker, name_of(speaker, topic.tokens) or f"Speaker {len(names) + 1}")
        speakers += [names[speaker]] * (end - start)
    return with_speakers(topic, speakers)


def name_of(chain: Sequence[tuple[int, int]], tokens: Sequence[str]) -> str | None:
    for start, end in chain:
        words = tokens[start:end]
        # A word that the text also has in lower case is no name.
        if all(
            w.istitle() and w.lower() not in (*FIRST_PERSON, *SECOND_PERSON, *tokens) for w in words
        ):
            return " ".join(words)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    arguments = parser.parse_args()
    print(json.dumps(train_resolver(training_topics(arguments.data), arguments.output)))


if __name__ == "__main__":
    main()
