"""Embedding with BERT-base against the stock spacy-transformers pipeline: speed, then scores."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median

import numpy as np
import spacy
import torch
import transformers
from measures import BERT, conll, crowd_and_gold, data_parser, print_header, print_row

from spacy_crowdcoref import Topic, aggregate, read, topic_to_doc
from spacy_crowdcoref.aggregators.votes import collect
from spacy_crowdcoref.embeddings.encoder import (
    CACHE_VARIABLE,
    PRECISIONS,
    Encoder,
    default_precision,
)

PASSAGES = 20
SEEDS = {"autoencoder": (0, 1, 2), "entity": (0,)}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=("speed", "scores"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--score-on", metavar="FOLDER", default="phrase-detectives")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(f"{torch.get_num_threads()} threads; the default here is {default_precision('cpu')}")
    if arguments.only != "scores":
        speed(arguments.data, arguments.repeats)
    if arguments.only != "speed":
        scores(arguments.data / arguments.score_on)


def speed(data: Path, repeats: int) -> None:
    corpora = {
        "Phrase Detectives": read(data / "phrase-detectives" / "crowd.jsonl"),
        f"ezCoref, {PASSAGES} passages": read(data / "ezcoref" / "crowd.jsonl")[:PASSAGES],
    }
    timers = {
        "stock": stock_timer(),
        **{precision: our_timer(precision) for precision in PRECISIONS},
    }
    print_header("Text", "Tokens", "Stock, tokens/s", *(f"`{name}`" for name in PRECISIONS))
    for name, topics in corpora.items():
        runs = [{way: timer(topics) for way, timer in timers.items()} for _ in range(repeats)]
        tokens = sum(len(topic.tokens) for topic in topics)
        rates = {way: tokens / median(run[way] for run in runs) for way in timers}
        ours = [f"{rates[way]:.0f} ({rates[way] / rates['stock']:.2f}x)" for way in PRECISIONS]
        print_row([name, tokens, round(rates["stock"]), *ours])


def stock_timer() -> Callable[[Sequence[Topic]], float]:
    """The `transformer` component with its defaults. It is spared pooling and writing a cache."""
    nlp = spacy.blank("en")
    model = {"name": BERT, "transformer_config": {"output_hidden_states": True}}
    nlp.add_pipe("transformer", config={"model": model})
    nlp.initialize()

    def timer(topics: Sequence[Topic]) -> float:
        docs = [topic_to_doc(topic, nlp) for topic in topics]
        start = time.perf_counter()
        for doc in nlp.pipe(docs):
            doc._.trf_data = None
        return time.perf_counter() - start

    return timer


def our_timer(precision: str) -> Callable[[Sequence[Topic]], float]:
    """With an empty cache, which it fills. As for the stock pipeline, loading is not timed."""
    encoder = Encoder(BERT, precision)

    def timer(topics: Sequence[Topic]) -> float:
        texts = collect(topics).texts
        with tempfile.TemporaryDirectory() as os.environ[CACHE_VARIABLE]:
            encoder.embed(collect([Topic("load", ["Ready"])]).texts[0])
            start = time.perf_counter()
            for text in texts:
                encoder.embed(text)
            return time.perf_counter() - start

    return timer


def scores(folder: Path) -> None:
    crowd, gold = crowd_and_gold(folder)
    texts = collect(crowd).texts
    with tempfile.TemporaryDirectory() as os.environ[CACHE_VARIABLE]:
        full, int8 = (np.concatenate(list(map(Encoder(BERT, p).embed, texts))) for p in PRECISIONS)
        error = np.linalg.norm(int8 - full) / np.linalg.norm(full - full.mean(axis=0))
        print(f"\nThe error of int8 is {error:.1%} of the vectors' spread around their mean.")
        print_header(folder.name, *(f"`{name}`" for name in PRECISIONS), "Decisions that differ")
        for method, seeds in SEEDS.items():
            runs = [
                [aggregate(crowd, method=method, encoder=BERT, precision=p, seed=s) for s in seeds]
                for p in PRECISIONS
            ]
            found = [f"{mean(conll(gold, run) for run in own):.2f}" for own in runs]
            first, second = (decisions(own[0]) for own in runs)
            print_row([f"`{method}`", *found, f"{len(first - second)} of {len(first):,}"])


def decisions(results: Sequence[Topic]) -> set[object]:
    return {(t.id, k.mention, k.label, k.antecedents) for t in results for k in t.links or ()}


if __name__ == "__main__":
    main()
