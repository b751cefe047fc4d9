"""All four methods, with their defaults, on real crowds of several sizes."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

import numpy as np
from measures import conll, crowd_and_gold, data_parser, print_header, print_row

from spacy_crowdcoref import Topic, aggregate
from spacy_crowdcoref.aggregators.catalogue import methods as catalogued
from spacy_crowdcoref.data.views import clusters_of
from spacy_crowdcoref.scoring.corpus import count, paired_topics

RESAMPLES = 10_000


def consensus(crowd: Sequence[Topic], method: str) -> Sequence[Topic]:
    # The default precision depends on the processor, and the figures should not.
    return aggregate(crowd, method=method, precision="full" if method == "autoencoder" else None)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--methods", nargs="+", choices=catalogued(), default=list(catalogued()))
    arguments = parser.parse_args()
    methods = arguments.methods
    ezcoref, ezcoref_gold = crowd_and_gold(arguments.data / "ezcoref")
    detectives, detectives_gold = crowd_and_gold(arguments.data / "phrase-detectives")
    crowds = {"ezCoref, 5 annotators": [ezcoref]} | {
        f"ezCoref, {size} each": [keep(ezcoref, size, first) for first in range(5)]
        for size in (3, 2)
    }

    print_header("Data", *methods)
    results = {}
    for name, runs in crowds.items():
        results[name] = {m: [consensus(run, m) for run in runs] for m in methods}
        print_row(
            [name, *(mean(conll(ezcoref_gold, r) for r in results[name][m]) for m in methods)]
        )
    scores = [conll(detectives_gold, consensus(detectives, m)) for m in methods]
    print_row(["Phrase Detectives", *scores])

    first, *others = methods
    print_header(f"{first} less …, with 95% interval", *others)
    for name, by_method in results.items():
        print_row(
            [name, *(difference(ezcoref_gold, by_method[first], by_method[m]) for m in others)]
        )


def keep(topics: Sequence[Topic], size: int, first: int) -> list[Topic]:
    """`size` annotations of every topic, from the one at `first`, wrapping round."""
    return [replace(t, annotations=(t.annotations * 2)[first : first + size]) for t in topics]


def difference(
    gold: Sequence[Topic], ours: Sequence[Sequence[Topic]], theirs: Sequence[Sequence[Topic]]
) -> str:
    """A paired bootstrap over topics: both methods, in all runs, are scored on the same draws."""
    draws = np.random.default_rng(0).multinomial(len(gold), [1 / len(gold)] * len(gold), RESAMPLES)
    weights = np.vstack([np.ones(len(gold)), draws])
    ours_mean, theirs_mean = (
        np.mean([resampled_conll(gold, run, weights) for run in runs], axis=0)
        for runs in (ours, theirs)
    )
    gain = ours_mean - theirs_mean
    low, high = np.percentile(gain[1:], [2.5, 97.5])
    return f"{gain[0]:+.1f} ({low:+.1f} to {high:+.1f})"


def resampled_conll(gold: Sequence[Topic], run: Sequence[Topic], weights: np.ndarray) -> np.ndarray:
    counts = [
        count(*map(clusters_of, pair), singletons="drop", mentions="key")
        for pair in paired_topics(gold, run)
    ]
    f1s = []
    for metric in ("muc", "bcub", "ceafe"):
        recalled, key, correct, response = (weights @ np.array([c[metric] for c in counts])).T
        recall, precision = recalled / key, correct / response
        f1s.append(2 * precision * recall / (precision + recall))
    return np.asarray(100 * np.mean(f1s, axis=0))


if __name__ == "__main__":
    main()
