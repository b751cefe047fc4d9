"""The autoencoder on Phrase Detectives: each variant, ablation and literal form."""

import time
from statistics import mean
from typing import Any

from measures import (
    BERT,
    class_accuracy,
    conll,
    crowd_and_gold,
    data_parser,
    print_header,
    print_row,
)
from variants import ABLATIONS, LITERAL, RELIABILITIES

from spacy_crowdcoref import aggregate

SEEDS = (0, 1, 2)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--default-only", action="store_true")
    arguments = parser.parse_args()
    crowd, gold = crowd_and_gold(arguments.data / "phrase-detectives")

    def measure(name: str, encoder: str = BERT, **options: Any) -> None:
        start = time.perf_counter()
        runs = [
            aggregate(crowd, method="autoencoder", encoder=encoder, options=options, seed=seed)
            for seed in SEEDS
        ]
        seconds = (time.perf_counter() - start) / len(SEEDS)
        scores = [conll(gold, run) for run in runs]
        accuracy = mean(class_accuracy(gold, run) for run in runs)
        print_row([name, mean(scores), min(scores), accuracy, seconds])

    # Fills the cache, so that the times below are those of fitting.
    aggregate(crowd, method="autoencoder", options={"epochs": 0, "pretrain": False})
    print_header("Variant", "CoNLL, mean", "lowest", "Class accuracy", "Seconds")
    if arguments.default_only:
        measure("default")
        return
    measure("no context, per-category", "none", reliability="category")
    measure("no context, per-category + overall", "none")
    for name, options in RELIABILITIES.items():
        measure(f"BERT, {name}", **options)
    for name, options in (ABLATIONS | {"without complexity": {"complexity": False}}).items():
        measure(name, **options)
    for option, value in LITERAL.items():
        measure(f"{option}={value}", **{option: value})
    measure("all nine as in the paper", **LITERAL)


if __name__ == "__main__":
    main()
