"""What the benchmark scripts share."""

import argparse
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy_crowdcoref import Topic, read, score
from spacy_crowdcoref.data.views import links_of
from spacy_crowdcoref.errors import CrowdCorefWarning

BERT = "google-bert/bert-base-uncased"


def data_parser(description: str | None) -> argparse.ArgumentParser:
    warnings.simplefilter("ignore", CrowdCorefWarning)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora; see docs/benchmarks.md")
    return parser


def crowd_and_gold(folder: Path) -> tuple[list[Topic], list[Topic]]:
    return read(folder / "crowd.jsonl"), read(folder / "gold.jsonl")


def conll(
    gold: Sequence[Topic], results: Sequence[Topic], mentions: str = "key", singletons: str = "drop"
) -> float:
    return 100 * float(score(gold, results, mentions=mentions, singletons=singletons)["conll"])


def class_accuracy(gold: Sequence[Topic], results: Sequence[Topic]) -> float:
    labels = {(t.id, link.mention): link.label for t in results for link in links_of(t)}
    right = [labels.get((t.id, link.mention)) == link.label for t in gold for link in links_of(t)]
    return 100 * sum(right) / len(right)


def print_header(*cells: str) -> None:
    print()
    print_row(cells)
    print_row("---" for _ in cells)


def print_row(cells: Iterable[object]) -> None:
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)
