"""Seeded random work: the state stays sound, and the corpus holds what the screen showed."""

import json
from collections import Counter

import pytest
from annotating import call
from browser import watched_page
from helpers import CROWD

from spacy_crowdcoref import Topic, aggregate, read
from spacy_crowdcoref.annotator import configs
from spacy_crowdcoref.data.questions import with_questions
from spacy_crowdcoref.data.records import labelled
from spacy_crowdcoref.data.reviews import FIXES, KEPT

MODULE = "tests/annotator/random_actions.js"
LABELS = ["NR", "PR"]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def tab(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture(scope="module")
def tasks(tab):
    made_up = [Topic.from_dict(record) for record in call(tab, MODULE, "randomTasks", 150)]
    return [task for task in made_up if task.mentions] + read(CROWD)


def annotate(tab, tasks, seed):
    pages = [configs.annotation_config(task, labels=LABELS) for task in tasks]
    return call(tab, MODULE, "work", pages, seed)


def hand_in(folder, name, games, without=()):
    """As the files that the pages download, here in one."""
    lines = []
    for game in games:
        (work,) = game["result"]["annotations"]
        work = {key: value for key, value in work.items() if key not in without}
        lines.append(json.dumps(game["result"] | {"annotations": [work | {"annotator": name}]}))
    (folder / f"{name}.jsonl").write_text("\n".join(lines))


def on_screen(game):
    groups = {}
    for span, decision in game["screen"]:
        groups.setdefault(decision, set()).add(tuple(span))
    groups.pop("rejected", None)
    return [groups.pop(label, set()) for label in LABELS], sorted(map(sorted, groups.values()))


def in_corpus(result):
    outside = [{link.mention for link in result.links if link.label == label} for label in LABELS]
    return outside, sorted(map(list, result.clusters))


def assert_corpus_is_screen(folder, games):
    corpus = {result.id: in_corpus(result) for result in aggregate(read(folder))}
    for game in games:
        assert corpus[game["result"]["id"]] == on_screen(game), game["result"]


def test_random_actions_keep_the_state_valid_and_undo_restores_each(tab):
    games = call(tab, MODULE, "playAll", 400, 120)
    assert {seed: game["faults"][0] for seed, game in enumerate(games) if game["faults"]} == {}
    edits = Counter(edit for game in games for edit in game["edits"])
    assert min(edits[kind] for kind in ("decide", "fix", "insert", "merge")) >= 20, edits
    for game in games:
        Topic.from_dict(game["result"])


@pytest.mark.parametrize("workers", ["a", "abc"])
@pytest.mark.parametrize("without", [(), (FIXES,)], ids=["fixes recorded", "fixes inferred"])
def test_the_aggregate_of_equal_workers_is_their_screen(tab, tasks, tmp_path, workers, without):
    games = annotate(tab, tasks, seed=len(workers))
    assert sum(FIXES in game["result"]["annotations"][0] for game in games) >= 30
    for name in workers:
        hand_in(tmp_path, name, games, without)
    assert_corpus_is_screen(tmp_path, games)


@pytest.mark.parametrize("without", [(), (FIXES,)], ids=["fixes recorded", "fixes inferred"])
def test_the_aggregate_of_a_reviewed_annotation_is_the_reviewers_screen(
    tab, tasks, tmp_path, without
):
    hand_in(tmp_path, "a", annotate(tab, tasks, seed=4), without)
    pages = [configs.review_config(topic, "a", labels=LABELS) for topic in read(tmp_path)]
    reviews = call(tab, MODULE, "work", pages, 5)
    hand_in(tmp_path, "r", reviews)
    assert_corpus_is_screen(tmp_path, reviews)


@pytest.fixture
def consensus(tab, tasks, tmp_path):
    for seed, name in enumerate("abc"):
        hand_in(tmp_path, name, annotate(tab, tasks, seed))
    return aggregate(read(tmp_path))


def test_the_aggregate_of_a_reviewed_consensus_is_the_reviewers_screen(tab, consensus, tmp_path):
    pages = [configs.consensus_config(topic, 0.4, labels=LABELS) for topic in consensus]
    reviews = call(tab, MODULE, "work", pages, 6)
    assert sum(len(game["result"]["annotations"][0][KEPT]) for game in reviews) >= 100
    hand_in(tmp_path, "r", reviews)
    assert_corpus_is_screen(tmp_path, reviews)


def test_answers_to_questions_label_the_asked_mentions_and_revive_no_span(tab, consensus, tmp_path):
    asked = {topic.id: set(topic.mentions[1::2]) for topic in consensus}
    pages = [
        configs.questions_config(with_questions(topic, asked[topic.id]), rejectable=False)
        for topic in consensus
    ]
    games = call(tab, MODULE, "work", pages, 0)
    for game in games:
        answers = Topic.from_dict(game["result"])
        assert set(labelled(answers.annotations[0])) == asked[answers.id]
        cluster = {tuple(span): decision for span, decision in game["screen"]}
        for link in answers.annotations[0].links:
            earlier = [
                m for m in cluster if m < link.mention and cluster[m] == cluster[link.mention]
            ]
            if link.label in ("DN", "DO"):
                assert (link.label == "DO") == bool(earlier)
                assert set(link.antecedents) <= set(earlier)
    offered = {topic.id: topic.mentions for topic in read(tmp_path)}
    hand_in(tmp_path, "q", games)
    assert {topic.id: topic.mentions for topic in read(tmp_path)} == offered
