"""The resolver alone: its chains, its calibration, training in another language, and speed."""

import os
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from measures import conll, crowd_and_gold, data_parser, print_header, print_row

from spacy_crowdcoref import Topic, read
from spacy_crowdcoref.api.resolving import resolve, train_resolver
from spacy_crowdcoref.data.readings import chains_of, reading_of
from spacy_crowdcoref.data.speakers import with_speakers
from spacy_crowdcoref.data.views import clusters_of
from spacy_crowdcoref.embeddings.encoder import CACHE_VARIABLE
from spacy_crowdcoref.resolver.folder import SHIPPED, read_folder
from spacy_crowdcoref.resolver.resolving import task_of
from spacy_crowdcoref.resolver.trained import TrainedResolver
from spacy_crowdcoref.resolver.training import same_string_chains

MULTILINGUAL = "FacebookAI/xlm-roberta-base"


def scores(gold: Sequence[Topic], topics: Sequence[Topic]) -> list[float]:
    """Of the same-string baseline, and of the topics' readings."""
    baseline = [replace(t, clusters=same_string_chains(task_of(t)), links=None) for t in topics]
    own = [replace(t, clusters=chains_of(reading_of(t)), links=None) for t in topics]
    return [conll(gold, baseline), conll(gold, own)]


def alone(data: Path) -> None:
    corpora = {name: crowd_and_gold(data / name) for name in ("ezcoref", "phrase-detectives")}
    gum = read(sorted((data / "gum").glob("*.conllu")))
    spoken = [topic for topic in gum if with_speakers(topic, None).extra != topic.extra]
    golds = {
        "litbank": read(sorted((data / "litbank").glob("*.conll"))),
        "gum": gum,
        "gum, those with speakers": spoken,
        "the same, without": [with_speakers(topic, None) for topic in spoken],
        "ecb": read(data / "ecb" / "gold.jsonl"),
    }
    corpora |= {name: (list(map(task_of, gold)), gold) for name, gold in golds.items() if gold}
    print_header("Corpus", "Same string", "`english`", "Sure", "Right")
    for name, (tasks, gold) in corpora.items():
        topics = resolve(tasks)
        cells = calibration(gold, topics) if name in golds else ["", ""]
        print_row([name, *scores(gold, topics), *cells])


def calibration(gold: Sequence[Topic], topics: Sequence[Topic]) -> list[float]:
    """The mean probability of the likeliest answer, and how often it is right, in percent.

    The answers are "new" and the gold's entities, so an earlier mistake does not count twice.
    """
    likeliest = []
    for key, topic in zip(gold, topics, strict=True):
        reading, seen = reading_of(topic), set()
        chain_of = {mention: chain[0] for chain in clusters_of(key) for mention in chain}
        entities = [chain_of.get(mention, mention) for mention in reading.mentions]
        for entity, new, antecedents in zip(
            entities, reading.new, reading.antecedents, strict=True
        ):
            totals = {None: new}
            for place, probability in antecedents:
                totals[entities[place]] = totals.get(entities[place], 0) + probability
            answer = max(totals, key=totals.get)
            likeliest.append((totals[answer], answer == (entity if entity in seen else None)))
            seen.add(entity)
    return list(100 * np.mean(likeliest, axis=0))


def part_of(topic: Topic, start: int, end: int) -> Topic:
    chains = (
        [(s - start, e - start) for s, e in c if start <= s < e <= end] for c in topic.clusters
    )
    return Topic(
        f"{topic.id} from {start}",
        topic.tokens[start:end],
        sentence_starts=[s - start for s in topic.sentence_starts if start <= s < end],
        clusters=list(filter(None, chains)),
    )


def german(data: Path) -> None:
    (play,) = read(data / "play" / "gold.jsonl")
    middle = min(play.sentence_starts, key=lambda start: abs(start - len(play.tokens) / 2))
    first, second = part_of(play, 0, middle), part_of(play, middle, len(play.tokens))
    with tempfile.TemporaryDirectory() as folder:
        held_out = train_resolver([first], folder, encoder=MULTILINGUAL)
        topics = resolve([task_of(second)], resolver=folder)
    print_header("The German play", "Same string", "Trained on the first half")
    names = ("same_string", "resolver")
    print_row(["First half, held out", *(100 * held_out[name]["conll"] for name in names)])
    print_row(["Second half", *scores([second], topics)])


def speed(data: Path) -> None:
    """Processor time, without loading. The bare pass has the same windows and precision."""
    books = read(sorted((data / "litbank").glob("*.conll")))
    tokens, starts, chains = [], [], []
    for book in books:
        starts += [start + len(tokens) for start in book.sentence_starts]
        chains += [[(s + len(tokens), e + len(tokens)) for s, e in c] for c in book.clusters]
        tokens += book.tokens
    whole = Topic("books", tokens, sentence_starts=starts, clusters=chains)
    texts = {
        "20 passages of ezCoref": read(data / "ezcoref" / "crowd.jsonl")[:20],
        "One text": [part_of(whole, 0, len(tokens) // 10)],
        "One text, ten times as long": [whole],
    }
    resolver = TrainedResolver(read_folder(SHIPPED), caches=True)
    print_header("Text", "Tokens", "Bare encoder, s", "`resolve`, s", "Ratio")
    with tempfile.TemporaryDirectory() as cache:
        os.environ[CACHE_VARIABLE] = cache
        resolver([task_of(part_of(whole, 0, 400))])
        for name, topics in texts.items():
            tasks = list(map(task_of, topics))
            windows = [window for task in tasks for window in resolver.encoder.windows(task)]
            bare = sum(seconds(resolver.encoder.run, [window]) for window in windows)
            ours = seconds(resolver, tasks)
            print_row([name, sum(len(t.tokens) for t in tasks), bare, ours, f"{ours / bare:.2f}"])
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")


def seconds(function: Callable[..., object], argument: object) -> float:
    start = time.process_time()
    function(argument)
    return time.process_time() - start


def main() -> None:
    parts = {part.__name__: part for part in (speed, alone, german)}
    parser = data_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
