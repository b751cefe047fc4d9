"""A strategy's score on a pilot, and the interval in which the score on further topics will lie."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ..data.records import Topic
from ..data.views import clusters_of
from ..scoring.corpus import count, summarise
from ..scoring.metrics import METRICS, Counts

COVERAGE = 0.9


class Forecast(NamedTuple):
    score: float
    low: float
    high: float


def counts_of(runs: Sequence[Sequence[Topic]], keys: Mapping[str, Topic]) -> NDArray[Any]:
    """The metrics' counts, (runs, keys, metrics, 4), on the key's mentions, without singletons."""
    table = []
    for results in runs:
        by_id = {result.id: result for result in results}
        for name, key in keys.items():
            sides = clusters_of(key), clusters_of(by_id[name])
            table.append(list(count(*sides, singletons="drop", mentions="key").values()))
    return np.array(table, dtype=float).reshape(len(runs), len(keys), len(METRICS), 4)


def mean_score(totals: NDArray[Any]) -> float:
    """CoNLL F1 from counts that are summed over topics, (runs, metrics, 4)."""
    runs = [dict(zip(METRICS, map(Counts._make, run), strict=True)) for run in totals.tolist()]
    return float(np.mean([summarise([run])["conll"] for run in runs]))


def forecast(counts: NDArray[Any], *, further_topics: int) -> Forecast:
    """A prediction interval: the pilot's topics are a sample, and so are the further ones.

    Their variance is the jackknife's, from the scores with each topic left out. The pilot's score
    is a mean over who came first, while further topics get one draw of people, which adds its own.
    """
    size, totals = counts.shape[1], counts.sum(axis=1)
    without = [mean_score(totals - counts[:, topic]) for topic in range(size)]
    variance = (size - 1) * np.var(without) * (1 + size / further_topics)
    if len(totals) > 1:
        by_run = [mean_score(run[None]) for run in totals]
        variance += np.var(by_run, ddof=1) * size / further_topics
    margin = float(stdtrit(size - 1, (1 + COVERAGE) / 2) * np.sqrt(variance))
    score = mean_score(totals)
    return Forecast(score, max(score - margin, 0.0), min(score + margin, 1.0))
