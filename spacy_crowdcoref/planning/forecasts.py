"""`plan`: how good a corpus will be with each strategy, and what it will cost."""

import warnings
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..api.aggregation import run
from ..api.corpus import Texts, as_topics
from ..data.pairing import counterparts
from ..data.readings import has_reading, with_reading
from ..data.records import Topic
from ..data.views import has_chains, mentions_of
from ..engine.settings import Settings
from ..errors import CrowdCorefError, CrowdCorefWarning, at, show
from ..passages.sizes import DEFAULT_SIZE
from ..resolver.resolving import ResolverName, add_readings
from .costs import Pace
from .intervals import COVERAGE, counts_of, forecast
from .pilot import Pilot, check_size, mention_count
from .replay import Replayed
from .strategies import PEOPLE, Strategy, outcomes

# Without tasks, the intervals are for a corpus of this many topics.
_FURTHER_TOPICS = 100
# The cheapest strategy that is this close to the best one is recommended.
_GOOD_ENOUGH = 0.025


def plan(
    pilot: Texts,
    *,
    gold: Texts | None = None,
    tasks: Texts | None = None,
    resolver: ResolverName | None = None,
    hourly_rate: float | None = None,
    seconds_per_label: float | None = None,
) -> dict[str, Any]:
    """Forecast quality and cost by thinning a pilot's labels. Scores are fractions of 1.

    With `tasks`, each strategy also has its labels and hours and, with `hourly_rate`, its cost.
    `seconds_per_label` stands in for the pilot's own timings.
    """
    _check_prices(tasks, hourly_rate=hourly_rate, seconds_per_label=seconds_per_label)
    work = None if tasks is None else _with_mentions(as_topics(tasks))
    thinnable = Pilot.of(as_topics(pilot))
    topics, keys = list(thinnable.topics), _keys(thinnable, gold)
    if resolver is not None:
        topics = list(add_readings(topics, resolver))
    pace = Pace.of(topics, seconds_per_label)
    if hourly_rate is not None and pace is None:
        raise CrowdCorefError(
            "the pilot's annotations have no 'active_seconds', so there are no hours to pay; "
            "give the pace (--seconds-per-label)"
        )
    # Without gold, everyone together is the yardstick, and cannot be measured against itself.
    depth = thinnable.people
    found = outcomes(topics, _consensus, depth=depth)
    shown = {s: runs for s, runs in found.items() if gold is not None or s.people < depth}
    further = _FURTHER_TOPICS if work is None else _passages_in(work)
    rows = [_row(strategy, runs, topics, keys, further) for strategy, runs in shown.items()]
    for row in rows if work is not None else ():
        row |= _costs(row, work or (), pace, hourly_rate)
    rows.sort(key=lambda row: (round(row["labels_per_mention"], 2), row["resolver"]))
    return {
        "pilot": {"topics": len(topics), "scored_topics": len(keys), "people": depth},
        "measured_against": "gold" if gold is not None else "consensus",
        "coverage": COVERAGE,
        "strategies": rows,
        "recommended": _recommended(rows),
        "notes": _notes(topics, depth, has_gold=gold is not None, is_timed=pace is not None),
    }


def _check_prices(tasks: Texts | None, **prices: float | None) -> None:
    for name, value in prices.items():
        if value is None:
            continue
        if not isinstance(value, int | float) or not 0 < value < float("inf"):
            raise CrowdCorefError(f"{name} must be a number above 0, not {show(value)}")
        if tasks is None:
            raise CrowdCorefError(f"{name} needs the tasks that are to be paid for (--tasks)")


def _with_mentions(tasks: list[Topic]) -> list[Topic]:
    if not any(map(mention_count, tasks)):
        raise CrowdCorefError("the tasks have no mentions; find them with `crowdcoref mentions`")
    return tasks


def _passages_in(tasks: Sequence[Topic]) -> int:
    return sum(max(round(mention_count(task) / DEFAULT_SIZE), 1) for task in tasks)


def _consensus(topics: Sequence[Topic]) -> Sequence[Topic]:
    # What there is to say about a thinned crowd is not about the user's.
    with warnings.catch_warnings(action="ignore", category=CrowdCorefWarning):
        return run(topics, Settings()).results


def _keys(pilot: Pilot, gold: Texts | None) -> dict[str, Topic]:
    if gold is None:
        if pilot.people < 2:
            raise CrowdCorefError(
                "with one person on each topic there is nothing to compare; give gold (--gold), "
                "or have the pilot annotated by three to five people"
            )
        people = [with_reading(topic, None) for topic in pilot.topics]
        return {result.id: result for result in run(people, Settings()).results}
    with at("the gold"):
        paired = counterparts(pilot.topics, as_topics(gold))
    keys = {name: key for name, key in paired.items() if has_chains(key)}
    check_size(len(keys), sum(len(mentions_of(key)) for key in keys.values()), "gold")
    return keys


def _row(
    strategy: Strategy,
    runs: Sequence[Replayed],
    topics: Sequence[Topic],
    keys: dict[str, Topic],
    further_topics: int,
) -> dict[str, Any]:
    counts = counts_of([own.results for own in runs], keys)
    mentions, words = sum(map(mention_count, topics)), sum(len(t.tokens) for t in topics)
    return {
        "name": str(strategy),
        **strategy._asdict(),
        "labels_per_mention": fmean(own.labels for own in runs) / mentions,
        "readings_per_word": fmean(own.words_read for own in runs) / words,
        **forecast(counts, further_topics=further_topics)._asdict(),
    }


def _costs(
    row: dict[str, Any], tasks: Sequence[Topic], pace: Pace | None, hourly_rate: float | None
) -> dict[str, Any]:
    labels = row["labels_per_mention"] * sum(map(mention_count, tasks))
    words = row["readings_per_word"] * sum(len(task.tokens) for task in tasks)
    hours = None if pace is None else pace.hours(labels, words)
    cost = None if hours is None or hourly_rate is None else hours * hourly_rate
    return {"labels": round(labels), "words": round(words), "hours": hours, "cost": cost}


def _recommended(rows: Sequence[dict[str, Any]]) -> str:
    """Never the resolver alone: only people's answers show whether it can read a text."""
    with_people = [row for row in rows if row["people"]]
    enough = max(row["score"] for row in with_people) - _GOOD_ENOUGH
    best = min(
        (row for row in with_people if row["score"] >= enough),
        key=lambda row: (row.get("hours") or row["labels_per_mention"], -row["score"]),
    )
    return str(best["name"])


def _notes(topics: Sequence[Topic], depth: int, *, has_gold: bool, is_timed: bool) -> list[str]:
    notes = []
    if not has_gold:
        notes.append(
            f"Without gold, scores are measured against the consensus of all {depth} people, of "
            "whom each strategy's own are a part. That overstates the quality, and more so with "
            "more people; --gold for ten topics or more measures it."
        )
    if missing := [str(n) for n in PEOPLE if n > depth or (n == depth and not has_gold)]:
        notes.append(
            f"Not forecast: {' or '.join(missing)} people, as the pilot has {depth} on a topic."
        )
    if not all(map(has_reading, topics)):
        notes.append("Not forecast: the resolver, as not every topic has a reading (--resolver).")
    if not is_timed:
        notes.append("Not forecast: hours, as the pilot was not timed (--seconds-per-label).")
    return notes
