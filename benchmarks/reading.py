"""What the reading of `english` adds to people, careless ones too, and where it could do harm."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean

import numpy as np
from copies import at_random
from measures import conll, crowd_and_gold, data_parser, print_header, print_row
from methods import RESAMPLES, difference, keep, resampled_conll

import spacy_crowdcoref
from spacy_crowdcoref import Annotation, Topic, aggregate, read, write
from spacy_crowdcoref.data.readings import reading_of, with_reading
from spacy_crowdcoref.data.views import mentions_of
from spacy_crowdcoref.simulation.crowd import simulate

RUNS = range(5)
SIMULATED = (
    ("play", "skilled"),
    ("ecb", "skilled"),
    ("litbank", "lazy"),
    ("litbank", "over-linking"),
)


def readings_parser(description: str | None) -> argparse.ArgumentParser:
    parser = data_parser(description)
    parser.add_argument("readings", type=Path, help="a folder in which the readings are kept")
    return parser


def with_readings(topics: Sequence[Topic], path: Path) -> list[Topic]:
    """The resolver sees only the tasks. Its readings are made once, and kept in the file."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        tasks = [replace(t, annotations=(), clusters=None, links=None) for t in topics]
        write(spacy_crowdcoref.resolve(tasks), path)
    done = {topic.id: topic for topic in read(path)}
    return [
        with_reading(replace(topic, tokens=done[topic.id].tokens), reading_of(done[topic.id]))
        for topic in topics
    ]


def main() -> None:
    arguments = readings_parser(__doc__).parse_args()
    data, folder = arguments.data, arguments.readings
    crowd, gold = crowd_and_gold(data / "ezcoref")
    passages = with_readings(crowd, folder / "ezcoref.jsonl")
    people(passages, gold)

    print_header("Data", "People alone", "With the reading", "Its weight")
    detectives, detectives_gold = crowd_and_gold(data / "phrase-detectives")
    detectives = with_readings(detectives, folder / "phrase-detectives.jsonl")
    print_row(["Phrase Detectives", *harm([detectives], detectives_gold)])

    mixed = with_readings(list(map(scrambled, crowd)), folder / "ezcoref-scrambled.jsonl")
    mixed_gold = [replace(key, tokens=t.tokens) for key, t in zip(gold, mixed, strict=True)]
    runs = [keep(mixed, 1, first) for first in RUNS]
    print_row(["ezCoref scrambled, one real person", *harm(runs, mixed_gold)])

    runs = [spammed(keep(passages, 1, first), Random(first)) for first in RUNS]
    print_row(["ezCoref, one person, a fifth of the passages at random", *harm(runs, gold)])

    for name, kind in SIMULATED:
        keys = [replace(t, mentions=mentions_of(t)) for t in read(data / name)]
        keys = with_readings(keys, folder / f"{name}.jsonl")
        runs = [simulate(keys, annotators=1, kinds=[kind], seed=seed) for seed in RUNS]
        print_row([f"{name}, one simulated {kind} person", *harm(runs, keys)])


def people(crowd: Sequence[Topic], gold: Sequence[Topic]) -> None:
    print_header("People", "Alone", "With the reading", "Gain", "Weight")
    print_row([0, "", interval(gold, [aggregate(keep(crowd, 0, 0))]), "", ""])
    for size in (1, 2, 3, 5):
        runs = [keep(crowd, size, first) for first in (RUNS if size < 5 else [0])]
        alone, together = [aggregate(unread(run)) for run in runs], list(map(aggregate, runs))
        scores = mean(conll(gold, run) for run in alone), interval(gold, together)
        weight = mean(run.reading_weight for run in together)
        print_row([size, *scores, difference(gold, together, alone), f"{weight:.2f}"])


def interval(gold: Sequence[Topic], runs: Sequence[Sequence[Topic]]) -> str:
    draws = np.random.default_rng(0).multinomial(len(gold), [1 / len(gold)] * len(gold), RESAMPLES)
    weights = np.vstack([np.ones(len(gold)), draws])
    scores = np.mean([resampled_conll(gold, run, weights) for run in runs], axis=0)
    low, high = np.percentile(scores[1:], [2.5, 97.5])
    return f"{scores[0]:.1f} ({low:.1f} to {high:.1f})"


def harm(runs: Sequence[Sequence[Topic]], gold: Sequence[Topic]) -> list[object]:
    alone, together = [aggregate(unread(run)) for run in runs], list(map(aggregate, runs))
    scores = [mean(conll(gold, run) for run in results) for results in (alone, together)]
    return [*scores, f"{mean(run.reading_weight for run in together):.2f}"]


def unread(topics: Sequence[Topic]) -> list[Topic]:
    return [with_reading(topic, None) for topic in topics]


def spammed(topics: Sequence[Topic], random: Random) -> list[Topic]:
    """Three simulated accounts take over every fifth topic, and deal its mentions at random."""
    topics = list(topics)
    for number in range(0, len(topics), 5):
        work = Annotation(f"simulated-{number % 3}", clusters=at_random(topics[number], random))
        topics[number] = replace(topics[number], annotations=(work,))
    return topics


def scrambled(topic: Topic) -> Topic:
    tokens = Random(topic.id).sample(topic.tokens, len(topic.tokens))
    return replace(topic, tokens=tuple(tokens))


if __name__ == "__main__":
    main()
