import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import CROWD, GOLD

from spacy_crowdcoref import CrowdCorefError, aggregate, plan, score, write
from spacy_crowdcoref.planning.costs import Pace
from spacy_crowdcoref.planning.intervals import forecast
from spacy_crowdcoref.planning.replay import replay, rotated


def first(people, crowd, **extra):
    return [
        replace(t, annotations=[replace(a, extra=extra or None) for a in t.annotations[:people]])
        for t in crowd
    ]


def by_name(found):
    return {row["name"]: row for row in found["strategies"]}


def test_a_forecast_is_the_score_of_the_thinned_pilot(crowd, gold):
    pilot = first(2, crowd)
    found = plan(pilot, gold=gold)
    runs = [aggregate(first(1, rotated(pilot, run))) for run in range(2)]
    scores = [score(gold, results, mentions="key", singletons="drop")["conll"] for results in runs]
    one = by_name(found)["1 person"]
    assert one["score"] == pytest.approx(np.mean(scores))
    assert one["low"] < one["score"] < one["high"]
    assert list(by_name(found)) == ["1 person", "2 people"]
    assert "Not forecast: 3 or 5 people" in " ".join(found["notes"])


def test_without_gold_it_says_what_it_measures_and_not_everyone_against_themselves(crowd):
    found = plan(first(2, crowd))
    assert (found["measured_against"], list(by_name(found))) == ("consensus", ["1 person"])
    assert "against the consensus of all 2 people" in found["notes"][0]


def test_a_resolver_adds_its_strategies_but_is_not_recommended_alone(crowd, gold):
    chains = {topic.id: topic.clusters for topic in gold}
    found = plan(first(2, crowd), gold=gold, resolver=lambda topic: chains[topic.id])
    rows = by_name(found)
    assert rows["resolver"]["labels_per_mention"] == 0
    assert rows["1 person + resolver"]["score"] > rows["1 person"]["score"]
    assert 1 < rows["1 person + resolver + 0.25 in questions"]["labels_per_mention"] <= 1.25
    assert rows[found["recommended"]]["people"] >= 1


def test_hours_and_money_follow_the_pilots_pace(crowd, gold):
    found = plan(first(1, crowd, active_seconds=360), gold=gold, tasks=crowd, hourly_rate=20)
    (row,) = found["strategies"]
    assert row["labels"] == sum(len(topic.mentions) for topic in crowd)
    assert (row["hours"], row["cost"]) == pytest.approx((1.2, 24))


def test_a_question_costs_more_time_than_a_label_of_a_whole_pass(crowd):
    pace = Pace.of(crowd, seconds_per_label=5)
    labels, words = len(crowd[0].mentions), len(crowd[0].tokens)
    assert pace.hours(labels, words) / 4 < pace.hours(labels / 4, words) < pace.hours(labels, words)


def test_a_further_person_answers_only_what_was_asked(crowd):
    seen = []

    def watched(topics):
        seen.append(topics)
        return aggregate(topics)

    asked = {crowd[0].id: list(crowd[0].mentions[3:5])}
    before, after = replay(crowd, watched, people=2, rounds=[0.1], choose=lambda *_: asked)
    answer = seen[1][0].annotations[2]
    assert answer.annotator == crowd[0].annotations[2].annotator
    assert [link.mention for link in answer.links] == asked[crowd[0].id]
    assert [len(topic.annotations) for topic in seen[1][1:]] == [2] * 11
    assert after.labels - before.labels == 2
    assert after.words_read - before.words_read == len(crowd[0].tokens)


def test_the_interval_covers_further_topics_nine_times_in_ten():
    random = np.random.default_rng(0)

    def counts(topics):
        right = random.binomial(40, random.beta(8, 2, topics))
        one = np.stack([right, np.full(topics, 40)] * 2, axis=-1)
        return np.broadcast_to(one[None, :, None], (1, topics, 5, 4)).astype(float)

    hits = 0
    for _ in range(200):
        _, low, high = forecast(counts(15), further_topics=15)
        hits += low <= counts(15)[0, :, 0, 0].mean() / 40 <= high
    assert 168 <= hits <= 192


@pytest.mark.parametrize(
    ("people", "topics", "options", "message"),
    [
        (3, 4, {}, "too small for a forecast: it has 4 annotated topics"),
        (0, 12, {}, "no crowd labels"),
        (1, 12, {}, "nothing to compare; give gold"),
        (2, 12, {"hourly_rate": 12}, "needs the tasks"),
        (2, 12, {"hourly_rate": -1}, "must be a number above 0"),
    ],
)
def test_what_a_pilot_cannot_show_is_refused(people, topics, options, message, crowd):
    with pytest.raises(CrowdCorefError, match=message):
        plan(first(people, crowd[:topics]), **options)


def test_too_little_gold_and_pay_without_a_pace_are_refused(crowd, gold):
    with pytest.raises(CrowdCorefError, match="it has 3 gold topics"):
        plan(crowd, gold=gold[:3])
    with pytest.raises(CrowdCorefError, match="no hours to pay"):
        plan(crowd, gold=gold, tasks=crowd, hourly_rate=12)


def test_the_command_prints_a_table_or_json_and_draws_the_curve(run, crowd, tmp_path):
    write(first(2, crowd), tmp_path / "pilot.jsonl")
    command = ("plan", tmp_path / "pilot.jsonl", "--gold", GOLD, "--tasks", CROWD)
    prices = ("--seconds-per-label", 4, "--hourly-rate", 15)
    status, table, _ = run(*command, *prices, "-o", tmp_path / "curve.svg")
    found = json.loads(run(*command, *prices, "--json")[1])
    row = found["strategies"][0]
    assert status == 0
    assert f"{100 * row['low']:.1f} to {100 * row['high']:.1f}" in table
    assert table.splitlines()[1].endswith(f"{row['cost']:.2f}")
    assert f"Recommended: {found['recommended']}" in table
    assert len(ElementTree.parse(tmp_path / "curve.svg").findall(".//{*}circle")) == 2
    assert run(*command, "-o", tmp_path / "curve.png")[0] == 2
