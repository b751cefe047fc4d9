"""The report's figures, against small cases worked out on paper and against the other commands."""

import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import CROWD, GOLD, METHODS, clusters, crowds, links, span, topic
from hypothesis import given
from plotly.graph_objects import Figure
from scipy.stats import spearmanr

from spacy_crowdcoref import Topic, aggregate, score, write
from spacy_crowdcoref.aggregators.answers import DN
from spacy_crowdcoref.engine.settings import Settings
from spacy_crowdcoref.report import passages
from spacy_crowdcoref.report.excerpts import most_disputed
from spacy_crowdcoref.report.figures import figures_of
from spacy_crowdcoref.report.panels import consensus_panel, habits_panel
from spacy_crowdcoref.report.paper import paper_panels
from spacy_crowdcoref.report.study import match_gold, study_of

RATES = ("accuracy", "miss", "mislink", "invent")
PARTIAL_GOLD = pytest.mark.filterwarnings("ignore:topics without gold")


def study(topics, gold=None, method="majority", **settings):
    matched = gold and match_gold(gold, topics)
    return study_of(topics, matched, Settings(**METHODS[method] | settings))


def panels(found):
    return {panel.id: panel for panel in paper_panels(found, figures_of(found)["annotators"])}


def key(size, annotation):
    return [Topic("t", topic(size).tokens, clusters=annotation.clusters, links=annotation.links)]


def rates(found, name, prefix=""):
    row = figures_of(found)["annotators"][name]
    return [row[prefix + rate] for rate in RATES]


def test_answers_are_judged_by_entity():
    steady = [clusters(name, [0, 2, 4, 6], [1, 3], [5]) for name in "abc"]
    erratic = links("x", {0: "DN", 1: 0, 2: "DN", 3: 2, 4: 0, 5: "NR", 6: 2})
    found = study([topic(7, *steady, erratic)])
    assert rates(found, "a") == [1, 0, 0, 0]
    assert rates(found, "x") == [3 / 7, 1 / 4, 1 / 4, 1 / 3]


def test_a_plural_is_right_if_it_names_the_right_entities():
    start = {0: "DN", 1: "DN", 2: 0, 3: "DN"}
    answers = {"a": [0, 1], "b": [0, 1], "same": [1, 2], "other": [0, 3], "single": 0}
    found = study([topic(5, *(links(name, start | {4: a}) for name, a in answers.items()))])
    assert [rates(found, name)[0] for name in answers] == [1, 1, 1, 0.8, 0.8]


def test_a_link_is_followed_past_mentions_that_gold_lacks():
    crowd = [
        clusters("through", [0, 1, 2], [3, 4]),
        clusters("short", [0], [1, 2], [3], [4]),
        links("broken", {0: "DN", 2: 1}),
    ]
    found = study([topic(5, *crowd)], key(5, clusters("gold", [0, 2], [4])))
    assert rates(found, "through", "gold_") == [1, 0, 0, 0]
    assert rates(found, "short", "gold_") == [2 / 3, 1, 0, 0]
    assert rates(found, "broken", "gold_") == [1, None, None, 0]
    rows = figures_of(found)["annotators"]
    assert [rows[a.annotator]["gold_labels"] for a in crowd] == [3, 3, 1]
    assert [rows[a.annotator]["gold_conll"] for a in crowd] == [1, 0, 0]


def test_gold_that_only_names_an_antecedent_does_not_judge_it():
    found = study([topic(3, clusters("a", [0, 1, 2]))], key(3, links("gold", {2: 1})))
    row = figures_of(found)["annotators"]["a"]
    assert (row["gold_labels"], row["gold_accuracy"]) == (1, 1)


def test_errors_are_split_by_step():
    crowd = links("a", {0: "DN", 1: "DN", 2: "DN", 3: 0, 4: 1, 5: "DN", 6: "DN"})
    gold = links("gold", {0: "DN", 1: "DN", 2: 0, 3: 1, 4: "DN", 5: "NR", 6: 0})
    (chart,) = panels(study([topic(7, crowd)], key(7, gold)))["errors"].charts
    assert [dict(zip(bars["y"], bars["x"], strict=True)) for bars in chart.data] == [
        {"DO taken for DN": 2, "DN taken for DO": 1, "NR taken for DN": 1},
        {"DO, wrong entity": 1},
    ]
    assert chart.finding == "80% in step 1, 20% in step 2"


def test_disputes_are_ranked_by_entropy_and_one_entity_is_one_answer():
    answers = [{2: 0, 3: "DN", 4: "DN"}, {2: 1, 3: "DN", 4: "NR"}, {2: 1, 3: 0, 4: 0}]
    crowd = [links(f"w{n}", {0: "DN", 1: 0} | own) for n, own in enumerate(answers)]
    disputed = most_disputed(study([topic(5, *crowd)]))
    assert [(item.text, item.note) for item in disputed] == [
        ("w4", "3 answers, 1 of 3 agree"),
        ("w3", "2 answers, 2 of 3 agree"),
    ]


def test_someone_whose_work_was_replaced_is_listed_without_labels():
    review = replace(clusters("r", [0, 1]), extra={"review_of": "b"})
    figures = figures_of(study([topic(2, clusters("a", [0, 1]), clusters("b", [0], [1]), review)]))
    assert figures["corpus"]["labels"] == 4
    assert [(row["labels"], row["replaced"]) for row in figures["annotators"].values()] == [
        (2, 0),
        (2, 0),
        (0, 1),
    ]


def test_json_agrees_with_the_other_commands(run, crowd, gold):
    status, printed, _ = run("report", CROWD, "--gold", GOLD, "--json")
    figures, results = json.loads(printed), aggregate(crowd)
    assert status == 0
    assert figures["gold"]["scores"] == score(gold, results, mentions="key", singletons="drop")
    assert figures["corpus"]["chains"] == sum(len(c) > 1 for t in results for c in t.clusters)
    rows = figures["annotators"]
    for name, learned in results.reliability.items():
        assert (rows[name]["labels"], rows[name]["reliability"]) == (
            learned["labels"],
            learned["reliability"],
        )
        own = [
            Topic(t.id, t.tokens, clusters=a.clusters, links=a.links)
            for t in crowd
            for a in t.annotations
            if a.annotator == name
        ]
        seen = [t for t in gold if t.id in {done.id for done in own}]
        expected = score(seen, own, mentions="key", singletons="drop")["conll"]
        assert rows[name]["gold_conll"] == pytest.approx(expected)
    points = [(row["reliability"], row["gold_accuracy"]) for row in rows.values()]
    assert figures["gold"]["reliability_correlation"]["all"] == spearmanr(points).statistic > 0.7
    assert "lazy" in max(rows, key=lambda name: rows[name]["gold_miss"] - rows[name]["gold_invent"])


@PARTIAL_GOLD
def test_gold_changes_nothing_else(crowd, gold):
    blind, scored = study(crowd, method="entity"), study(crowd, gold[:3], method="entity")
    assert blind.results == scored.results
    assert figures_of(scored)["gold"]["topics"] == 3


@pytest.mark.parametrize("method", ["entity", "mpa"])
def test_a_skilled_workers_links_weigh_more_than_a_random_ones(crowd, method):
    found = study(crowd, method=method)
    names = np.array(found.votes.annotators)[found.votes.annotator]
    skilled, random = (
        found.weights.values[np.char.endswith(names, kind) & (found.votes.label != DN)]
        for kind in ("skilled", "random")
    )
    assert skilled.min() > random.max()


def test_the_autoencoders_panels_show_its_own_weights(crowd, gold):
    random = np.random.default_rng(0)
    vectors = {text.id: random.normal(size=(len(text.tokens), 4)) for text in crowd}
    found = study(crowd, gold, "autoencoder", encoder=None, vectors=vectors)
    shown = panels(found)
    assert [panel.id for panel in shown.values() if panel.absent] == []
    for chart in shown["figure-6"].charts:
        weight = np.logaddexp(0, chart.data[0]["z"][0][0])
        assert weight == pytest.approx(found.reliability[chart.title]["weight_DN"], abs=1e-3)
    for chart in shown["figure-7"].charts:
        mean = np.mean(chart.data[0]["marker"]["color"])
        assert mean == pytest.approx(found.reliability[chart.title]["overall"], abs=1e-3)
    lines = [line["y"] for chart in shown["figure-9"].charts for line in chart.data]
    assert np.sum(lines, axis=0).tolist() == [found.votes.mention_count] * 20
    least, most = (group[0].mention for group in shown["table-4"].excerpts.values())
    complexity = found.weights.autoencoder.complexity
    assert (least, most) == (complexity.argmin(), complexity.argmax())

    figures = figures_of(found)
    common = [consensus_panel(found, figures["corpus"]), habits_panel(found, figures["annotators"])]
    for panel in (*common, *shown.values()):
        for chart in panel.charts[:2]:
            # Plotly's Python classes refuse a misspelt setting, which its script would ignore.
            Figure([*panel.backdrop, *chart.data], chart.layout)


def test_entropy_is_that_of_the_classes():
    crowd = [links(f"w{n}", {0: "DN", 1: a}) for n, a in enumerate([0, 0, "DN", "NR"])]
    _, chart = panels(study([topic(3, *crowd)], method="autoencoder"))["figure-4"].charts
    assert chart.data[0]["x"] == [0, pytest.approx(1.5 * np.log(2), abs=1e-3)]


def test_a_panel_says_what_it_lacks(crowd):
    options = {"complexity": False, "reliability": "category", "epochs": 0, "pretrain_epochs": 2}
    lacking = panels(study(crowd, method="autoencoder", options=options))
    needs = ["complexity=true", "complexity=true", "--gold", None, "reliability=instance"]
    needs += ["reliability=overall", "epochs=", "--gold"]
    for panel, need in zip(lacking.values(), needs, strict=True):
        assert need in panel.absent if need else panel.charts
    assert "--method autoencoder" in panels(study(crowd))["figure-6"].absent


def test_annotators_whom_a_model_never_saw_have_no_reliability(run, crowd, tmp_path):
    settings = ["--method", "autoencoder", "--encoder", "none", "--option", "epochs=2"]
    run("train", CROWD, "--output", tmp_path / "model", *settings)
    new = [topic(2, clusters("new", [0, 1]))]
    found = study(new, method="autoencoder", model=tmp_path / "model", options=None)
    assert figures_of(found)["annotators"]["new"]["reliability"] is None
    assert "trained on" in panels(found)["figure-6"].absent


@PARTIAL_GOLD
@given(crowds(), crowds())
def test_any_crowd_and_any_gold_give_figures_and_passages(topics, others):
    topics = [*topics, topic(2, clusters("a", [0, 1]))]
    gold = [
        Topic(text.id, text.tokens, clusters=a.clusters, links=a.links)
        for text in others[: len(topics) - 1]
        for a in text.annotations[:1]
    ]
    found = study(topics, [*gold, *key(2, clusters("gold", [0, 1]))])
    figures = json.loads(json.dumps(figures_of(found), allow_nan=False))
    assert sum(row["labels"] for row in figures["annotators"].values()) == len(found.votes.label)
    assert sum(figures["corpus"]["classes"].values()) == found.votes.mention_count
    entries = passages.pack(found, [item.mention for item in most_disputed(found)]).entries
    assert sum(entry["end"] - entry["start"] for entry in entries) == found.votes.mention_count


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([CROWD], "give --output"),
        (["crowd.jsonl", "--output", "crowd.jsonl"], "ends in .html"),
        ([CROWD, "--gold", "gold.html", "--output", "gold.html"], "is also an input"),
        ([GOLD, "--output", "out.html"], "no crowd labels"),
        ([CROWD, "--gold", "crowd.jsonl", "--output", "out.html"], "no 'clusters' or 'links'"),
        ([CROWD, "--gold", "other.jsonl", "--output", "out.html"], "other.jsonl: no topic id"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write([topic(2, clusters("a", [0, 1]))], "crowd.jsonl")
    write([Topic("other", ["a"], clusters=[[span(0)]])], "other.jsonl")
    (tmp_path / "gold.html").write_bytes(GOLD.read_bytes())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, messages = run("report", *arguments)
    assert (status, message in messages) == (2, True), messages
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
