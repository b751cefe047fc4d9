"""Long texts through split, aggregate and stitch, with workers who are simulated from gold."""

import resource
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from measures import data_parser, print_header, print_row

from spacy_crowdcoref import (
    Annotation,
    Document,
    Topic,
    aggregate,
    read,
    score,
    split,
    stitch,
    write,
)
from spacy_crowdcoref.data.views import clusters_of, mentions_of
from spacy_crowdcoref.simulation.crowd import simulate

# Gives tasks their annotations, from the tasks with their gold.
Crowd = Callable[[list[Topic]], list[Topic]]


@dataclass
class Run:
    unlinked: list[Topic]
    chains: list[Topic]
    # The mentions of each task, by round. The passages are the first round.
    rounds: list[list[int]]


def as_task(gold: Topic) -> Topic:
    return replace(gold, mentions=tuple(mentions_of(gold)), clusters=None, links=None, extra=None)


def with_gold(tasks: Sequence[Topic], gold: Sequence[Topic]) -> list[Topic]:
    entity = {
        (t.id, span): n for t in gold for n, chain in enumerate(clusters_of(t)) for span in chain
    }
    answered = []
    for task in tasks:
        origin, clusters = task.extra["crowdcoref_origin"], {}
        for mention, span in zip(task.mentions, map(tuple, origin["mentions"]), strict=True):
            clusters.setdefault(entity.get((origin["topic"], span), span), []).append(mention)
        answered.append(replace(task, clusters=list(clusters.values())))
    return answered


def flawless(tasks: list[Topic]) -> list[Topic]:
    return [
        replace(task, clusters=None, annotations=[Annotation("worker", clusters=task.clusters)])
        for task in tasks
    ]


def erring(kinds: Sequence[str], seed: int) -> Crowd:
    return lambda tasks: simulate(tasks, annotators=len(kinds), kinds=kinds, seed=seed)


def run(gold: Sequence[Topic], crowd: Crowd, tasks: Sequence[Topic] | None = None) -> Run:
    tasks = tasks or [as_task(topic) for topic in gold]
    open_tasks, results, stitched, rounds = split(tasks), [], [], []
    while open_tasks:
        rounds.append([len(task.mentions) for task in open_tasks])
        results += aggregate(crowd(with_gold(open_tasks, gold)))
        stitched.append(stitch(tasks, results))
        open_tasks = stitched[-1].links
    return Run(stitched[0], stitched[-1], rounds)


def conll(gold: Sequence[Topic], chains: Sequence[Topic], singletons: str = "drop") -> float:
    return 100 * score(gold, chains, mentions="key", singletons=singletons)["conll"]


def cost(gold: Sequence[Topic], done: Run) -> float:
    return sum(map(sum, done.rounds)) / sum(len(mentions_of(topic)) for topic in gold)


def largest_wrong_merge(gold: Topic, chains: Topic) -> int:
    """The most mentions of one entity that are in a chain which is mainly another's."""
    entity = {span: number for number, chain in enumerate(clusters_of(gold)) for span in chain}
    counts = (Counter(entity[span] for span in chain).most_common(2) for chain in chains.clusters)
    return max((common[1][1] for common in counts if len(common) > 1), default=0)


def joined(topics: Sequence[Topic], name: str) -> Topic:
    """One topic of them all, in which no entity runs from one into another."""
    shifted = list(
        zip(accumulate((len(t.tokens) for t in topics), initial=0), topics, strict=False)
    )
    return Topic(
        name,
        [token for topic in topics for token in topic.tokens],
        sentence_starts=[by + start for by, t in shifted for start in t.sentence_starts],
        documents=[
            Document(f"{t.id}/{d.id}", by + d.start) for by, t in shifted for d in t.documents
        ],
        clusters=[
            [(by + s, by + e) for s, e in chain] for by, t in shifted for chain in clusters_of(t)
        ],
    )


def flawless_table(data: Path, resolver: str | None) -> None:
    ecb = read(data / "ecb")
    corpora = {
        "The play": read(data / "play"),
        "LitBank": read(data / "litbank"),
        "ECB+": ecb,
        "ECB+ as one topic": [joined(ecb, "ecb")],
        "GUM": read(sorted((data / "gum").glob("*.conllu"))),
        "Phrase Detectives": read(data / "phrase-detectives" / "gold.jsonl"),
        "A French novel": read(data / "brat"),
    }
    print_header(
        *("Flawless worker", "No linking", "Stitched", "With singletons"),
        *("Decisions a mention", "Rounds", "Largest task"),
    )
    for name, gold in corpora.items():
        tasks = [as_task(topic) for topic in gold]
        if resolver and name not in ("The play", "A French novel"):
            from spacy_crowdcoref import resolve

            tasks = resolve(tasks, resolver=resolver)
        done = run(gold, flawless, tasks)
        scores = [
            conll(gold, done.unlinked),
            conll(gold, done.chains),
            conll(gold, done.chains, "keep"),
        ]
        sizes = [str(len(done.rounds)), str(max(map(max, done.rounds)))]
        print_row([name, *scores, f"{cost(gold, done):.2f}", *sizes])


def erring_table(data: Path, seeds: int) -> None:
    gold = read(data / "play")
    print_header(
        *("Workers on the play", "Unsplit", "Stitched", "Decisions a mention", "Most rounds"),
        *("Largest wrong merge", "The same, unsplit"),
    )
    for kinds in (("skilled", "lazy", "over-linking"), ("skilled",) * 3, ("skilled",)):
        unsplit = [aggregate(erring(kinds, seed)(gold)) for seed in range(seeds)]
        runs = [run(gold, erring(kinds, seed)) for seed in range(seeds)]
        print_row(
            [
                ", ".join(kinds),
                mean(conll(gold, chains) for chains in unsplit),
                mean(conll(gold, done.chains) for done in runs),
                f"{mean(cost(gold, done) for done in runs):.2f}",
                str(max(len(done.rounds) for done in runs)),
                str(max(largest_wrong_merge(gold[0], done.chains[0]) for done in runs)),
                str(max(largest_wrong_merge(gold[0], chains[0]) for chains in unsplit)),
            ]
        )


def command(*arguments: object) -> float:
    """The seconds of processor time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = [sys.executable, "-m", "spacy_crowdcoref", *map(str, arguments)]
    subprocess.run(words, check=True, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def by_string(task: Topic) -> Topic:
    """The task as a worker would answer it who joins equal strings."""
    clusters = {}
    for start, end in task.mentions:
        clusters.setdefault(" ".join(task.tokens[start:end]).lower(), []).append((start, end))
    return replace(task, annotations=[Annotation("worker", clusters=list(clusters.values()))])


def length_table(data: Path) -> None:
    books = read(data / "training" / "litbank.jsonl") + read(data / "training" / "gum.jsonl")
    tokens = [token for book in books for token in (*book.tokens, "\n\n")]
    print_header(
        "Tokens", "Mentions", "`mentions`, s", "`split`, s", "Each `stitch`, s", "Rounds", "Peak MB"
    )
    for length in (50_000, 200_000):
        with TemporaryDirectory() as name:
            text, tasks, todo, labels, whole = (
                Path(name, file)
                for file in ("book.txt", "tasks.jsonl", "todo.jsonl", "labels.jsonl", "whole.jsonl")
            )
            text.write_text(" ".join(tokens[:length]), encoding="utf-8")
            seconds = [command("mentions", text, "-o", tasks), command("split", tasks, "-o", todo)]
            results, stitching = [], []
            while todo.stat().st_size:
                write(map(by_string, read(todo)), labels)
                results.append(Path(name, f"round-{len(results)}.jsonl"))
                command("aggregate", labels, "-o", results[-1])
                stitching.append(command("stitch", tasks, *results, "-o", whole, "--links", todo))
            sizes = [f"{len(read(tasks)[0].tokens):,}", f"{len(read(whole)[0].mentions):,}"]
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        print_row([*sizes, *seconds, mean(stitching), str(len(results)), str(peak)])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=["flawless", "erring", "length"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--resolver", help="give the English texts this resolver's reading first")
    arguments = parser.parse_args()
    if arguments.only in (None, "flawless"):
        flawless_table(arguments.data, arguments.resolver)
    if arguments.only in (None, "erring"):
        erring_table(arguments.data, arguments.seeds)
    if arguments.only in (None, "length"):
        length_table(arguments.data)


if __name__ == "__main__":
    main()
