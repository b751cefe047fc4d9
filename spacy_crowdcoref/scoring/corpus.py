"""Scoring a response against a key, over a corpus."""

from collections.abc import Iterable, Sequence
from math import fsum
from typing import Any

from ..data.fields import Cluster
from ..data.records import Topic, unique_topics
from ..data.source import listed_clusters
from ..data.views import clusters_of, has_chains
from ..errors import CrowdCorefError, check_choice, show, show_some, warn
from ..runtime.collector import patient_collector
from .heads import on_key_spans
from .metrics import METRICS, Counts, overlap

SINGLETONS = ("keep", "drop")
MENTIONS = ("all", "key")
MATCHES = ("exact", "head")

TopicCounts = dict[str, Counts]


@patient_collector()
def score(
    key: Iterable[Topic],
    response: Iterable[Topic],
    *,
    singletons: str = "keep",
    mentions: str = "all",
    match: str = "exact",
) -> dict[str, Any]:
    """Precision, recall and F1 of each metric, and the CoNLL mean, as fractions of 1.

    `mentions="key"` cuts the response down to the key's mentions and adds those it lacks as
    singletons. `singletons="drop"` applies after that.
    """
    check_options(singletons=singletons, mentions=mentions)
    check_choice("value of match", match, MATCHES)
    counts = []
    for gold, answer in paired_topics(unique_topics(key), unique_topics(response)):
        sides = [listed_clusters(topic) or clusters_of(topic) for topic in (gold, answer)]
        if match == "head":
            # As in the CorefUD scorer, a singleton that is dropped competes for no match.
            if (singletons, mentions) == ("drop", "all"):
                sides = list(map(_without_singletons, sides))
            sides[1] = on_key_spans(sides[0], sides[1], gold, answer)
        counts.append(count(*sides, singletons=singletons, mentions=mentions))
    return summarise(counts)


def _without_singletons(clusters: Sequence[Cluster]) -> list[Cluster]:
    return [cluster for cluster in clusters if len(cluster) > 1]


def check_options(*, singletons: str, mentions: str) -> None:
    check_choice("value of singletons", singletons, SINGLETONS)
    check_choice("value of mentions", mentions, MENTIONS)


def paired_topics(key: Sequence[Topic], response: Sequence[Topic]) -> list[tuple[Topic, Topic]]:
    """Each topic of the key that has gold, with the response's."""
    for side, topics in (("key", key), ("response", response)):
        if not any(map(has_chains, topics)):
            raise CrowdCorefError(
                f"the {side} has no 'clusters' or 'links' to score; "
                "give gold or the result of aggregation"
            )
    answers = {topic.id: topic for topic in response}
    scored = {topic.id: topic for topic in key if has_chains(topic)}
    # Files that hold one text and no id are named after themselves.
    if (
        len(key) == len(response) == 1
        and key[0].id != response[0].id
        and key[0].tokens == response[0].tokens
    ):
        warn(
            f"topic {show(response[0].id)} is scored against {show(key[0].id)}, which has its text"
        )
        return [(key[0], response[0])]
    if not scored.keys() & answers.keys():
        raise CrowdCorefError(
            f"no topic id is in both: the key has {show_some(scored)}, "
            f"and the response has {show_some(answers)}"
        )
    if missing := [name for name in scored if name not in answers]:
        warn(f"topics missing from the response count as empty: {show_some(missing)}")
    if surplus := [name for name in answers if name not in scored]:
        warn(f"topics without gold in the key are not scored: {show_some(surplus)}")
    pairs = [(gold, answers.get(name) or Topic(name, gold.tokens)) for name, gold in scored.items()]
    for pair in pairs:
        _check_same_text(*pair)
    return pairs


def _check_same_text(key: Topic, response: Topic) -> None:
    # Only a warning: system output often has placeholders or escapes in the word column.
    if len(key.tokens) != len(response.tokens):
        warn(
            f"topic {show(key.id)} has {len(key.tokens)} tokens in the key and "
            f"{len(response.tokens)} in the response; spans are compared by position"
        )


def count(
    key: Sequence[Cluster], response: Sequence[Cluster], *, singletons: str, mentions: str
) -> TopicCounts:
    if mentions == "key":
        response = _on_key_mentions(key, response)
    if singletons == "drop":
        key, response = map(_without_singletons, (key, response))
    table = overlap(key, response)
    return {name: metric(table) for name, metric in METRICS.items()}


def _on_key_mentions(key: Sequence[Cluster], response: Sequence[Cluster]) -> list[Cluster]:
    wanted = {mention for cluster in key for mention in cluster}
    cut = [tuple(mention for mention in cluster if mention in wanted) for cluster in response]
    lacking = wanted.difference(*cut)
    return [cluster for cluster in cut if cluster] + [(mention,) for mention in sorted(lacking)]


def summarise(topics: Sequence[TopicCounts]) -> dict[str, Any]:
    """Counts are summed over topics before dividing, as in the reference scorer. 0/0 is 0."""
    scores: dict[str, Any] = {}
    for name in METRICS:
        total = Counts(*(fsum(topic[name][part] for topic in topics) for part in range(4)))
        precision = _ratio(total.correct, total.response_total)
        recall = _ratio(total.recalled, total.key_total)
        f1 = _ratio(2 * precision * recall, precision + recall)
        scores[name] = {"precision": precision, "recall": recall, "f1": f1}
    scores["conll"] = fsum(scores[name]["f1"] for name in ("muc", "bcub", "ceafe")) / 3
    return scores


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0
