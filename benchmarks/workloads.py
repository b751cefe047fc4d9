"""The inputs of speed.py. As a script, it writes a long topic: MENTIONS STYLE CROWD GOLD."""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from spacy_crowdcoref import Topic, write
from spacy_crowdcoref.simulation.crowd import simulate

_PRONOUNS = ("he", "she", "it", "they")
_NOUNS = 2000
_MENTIONS_PER_SENTENCE = 4
_NEW_ENTITY = 0.35
# The other references go to any earlier mention, which makes some chains span the whole text.
_LOCAL_REFERENCE = 0.8
_LOCAL_REACH = 20


def copies_of(source: Path, copies: int) -> Iterator[dict[str, Any]]:
    """A crowd's records, repeated. Each copy has its own topic and annotator ids."""
    lines = source.read_text(encoding="utf-8").splitlines()
    for copy in range(copies):
        for record in map(json.loads, lines):
            record["id"] += f"-{copy}"
            for annotation in record.get("annotations", ()):
                annotation["annotator"] += f"-{copy}"
            yield record


def write_copies(source: Path, copies: int, path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        for record in copies_of(source, copies):
            print(json.dumps(record, separators=(",", ":")), file=stream)


def write_classes(source: Path, copies: int, path: Path) -> None:
    """The same labels for the yardstick: a cluster's first mention is DN, and the others DO."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["task", "worker", "label"])
        for record in copies_of(source, copies):
            table.writerows(
                (f"{record['id']}:{start}:{end}", annotation["annotator"], "DO" if place else "DN")
                for annotation in record["annotations"]
                for cluster in annotation["clusters"]
                for place, (start, end) in enumerate(sorted(cluster))
            )


def write_long_topic(mentions: int, style: str, crowd: Path, gold: Path) -> None:
    """One generated text, and five simulated annotators who each label all of it."""
    topic = _long_topic(mentions)
    write([topic], gold)
    write(simulate([topic], annotators=5, style=style), crowd)


def _long_topic(mentions: int) -> Topic:
    random = Random(0)
    tokens: list[str] = []
    sentence_starts, entity_of = [], []
    clusters: dict[int, list[tuple[int, int]]] = {}
    for mention in range(mentions):
        if mention % _MENTIONS_PER_SENTENCE == 0:
            sentence_starts.append(len(tokens))
        if not mention or random.random() < _NEW_ENTITY:
            entity, opener = mention, "a"
        else:
            reach = _LOCAL_REACH if random.random() < _LOCAL_REFERENCE else mention
            entity, opener = entity_of[-random.randint(1, min(reach, mention))], "the"
        words = [opener, f"noun{entity % _NOUNS}"]
        if entity != mention and random.random() < 0.5:
            words = [_PRONOUNS[entity % len(_PRONOUNS)]]
        entity_of.append(entity)
        clusters.setdefault(entity, []).append((len(tokens), len(tokens) + len(words)))
        tokens += [*words, f"verb{random.randrange(_NOUNS)}"]
    return Topic("long", tokens, sentence_starts=sentence_starts, clusters=list(clusters.values()))


if __name__ == "__main__":
    mentions, style, crowd, gold = sys.argv[1:]
    write_long_topic(int(mentions), style, Path(crowd), Path(gold))
