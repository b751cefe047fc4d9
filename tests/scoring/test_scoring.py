from itertools import permutations

import numpy as np
import pytest
from helpers import GOLD, links, partitions, python, span, topic
from hypothesis import given
from scipy.optimize import linear_sum_assignment

from spacy_crowdcoref import CrowdCorefError, Topic, aggregate, score, write
from spacy_crowdcoref.scoring import assignment


def chains(*groups, id="t"):
    return topic(12, id=id, clusters=[[span(m) for m in group] for group in groups])


def recall_and_precision(scores, metric):
    return pytest.approx((scores[metric]["recall"], scores[metric]["precision"]))


def test_the_worked_example_of_pradhan_et_al():
    scores = score([chains([0, 1, 2], [3, 4, 5, 6])], [chains([0, 1], [2, 3], [5, 6, 7, 8])])
    assert recall_and_precision(scores, "muc") == (2 / 5, 2 / 5)
    assert recall_and_precision(scores, "bcub") == (35 / 84, 1 / 2)
    assert recall_and_precision(scores, "ceafm") == (4 / 7, 4 / 8)
    assert recall_and_precision(scores, "ceafe") == (1.3 / 2, 1.3 / 3)
    assert recall_and_precision(scores, "lea") == (5 / 21, 1 / 3)
    assert scores["conll"] == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


@given(partitions(), partitions())
def test_ceaf_finds_the_best_alignment(key, response):
    def best(similarity):
        padded = [*response, *[[]] * len(key)]
        return max(sum(map(similarity, key, order)) for order in permutations(padded, len(key)))

    def shared(one, other):
        return len(set(one) & set(other))

    scores = score(*([Topic("t", ["w"] * 11, clusters=side)] for side in (key, response)))
    entities = best(lambda one, other: 2 * shared(one, other) / (len(one) + len(other)))
    assert scores["ceafe"]["recall"] * len(key) == pytest.approx(entities)
    assert scores["ceafm"]["recall"] * sum(map(len, key)) == pytest.approx(best(shared))


@pytest.mark.parametrize("reads", [0, 10**9], ids=["scipy", "search"])
def test_the_sparse_pairing_equals_the_dense_one(monkeypatch, reads):
    monkeypatch.setattr(assignment, "_READS_PER_CELL", 0)
    monkeypatch.setattr(assignment, "_READS_ANYWAY", reads)
    random = np.random.default_rng(0)
    for _ in range(200):
        shape = random.integers(1, 30, size=2)
        table = random.integers(1, 6, shape) / 3 * (random.random(shape) < random.random())
        pairs = assignment.best_pairs(
            {(row, column): table[row, column] for row, column in np.argwhere(table).tolist()}
        )
        assert all(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True))
        best = table[linear_sum_assignment(table, maximize=True)].sum()
        assert sum(table[pair] for pair in pairs) == pytest.approx(best)


def test_scoring_a_small_result_does_not_wait_for_scipy(tmp_path, crowd):
    write(aggregate(crowd, method="majority"), tmp_path / "result.jsonl")
    code = (
        "import sys; from spacy_crowdcoref import read, score;"
        "print(score(*map(read, sys.argv[1:]))['conll'] < 1, 'scipy' in sys.modules)"
    )
    assert python("-c", code, GOLD, tmp_path / "result.jsonl").split() == ["True", "False"]


def test_counts_are_summed_over_topics_before_dividing():
    key = [chains([0, 1, 2, 3], id="a"), chains([0, 1], id="b")]
    response = [chains([0], [1], id="b"), chains([0, 1, 2, 3], id="a")]
    assert score(key, response)["muc"]["recall"] == 3 / 4


def test_cutting_to_the_key_comes_before_dropping_singletons():
    key, response = [chains([0, 1], [2], [3])], [chains([0, 1, 5], [2, 6])]
    assert score(key, response, singletons="drop")["conll"] < 1
    assert score(key, response, mentions="key", singletons="drop")["conll"] == 1
    assert score(key, response, mentions="key")["conll"] == 1


def test_singletons_alone_score_zero_where_a_metric_has_nothing_to_count():
    singletons = [chains([0], [1])]
    kept = score(singletons, singletons)
    assert (kept["muc"]["f1"], kept["bcub"]["f1"], kept["lea"]["f1"]) == (0, 1, 1)
    assert score(singletons, singletons, singletons="drop")["conll"] == 0


def test_links_alone_can_be_scored():
    key = topic(12, links=links("gold", {0: "DN", 1: 0, 2: "NR"}).links)
    assert score([key], [chains([0, 1])])["conll"] == 1


def test_a_missing_topic_counts_as_empty_and_a_surplus_one_is_not_scored():
    key = [chains([0, 1], id="a"), chains([0, 1], id="b")]
    with pytest.warns(UserWarning, match="missing from the response.*'b'|not scored: 'c'") as seen:
        scores = score(key, [chains([0, 1], id="a"), topic(3, id="c", clusters=[])])
    assert len(seen) == 2
    assert recall_and_precision(scores, "muc") == (0.5, 1)


@pytest.mark.parametrize(
    ("response", "settings", "message"),
    [
        (topic(12), {}, "the response has no 'clusters'"),
        (topic(3, id="other", clusters=[]), {}, "no topic id is in both"),
        (chains([0]), {"singletons": "yes"}, "use one of keep, drop"),
    ],
)
def test_what_cannot_be_scored_is_refused(response, settings, message):
    with pytest.raises(CrowdCorefError, match=message):
        score([chains([0, 1])], [response], **settings)


def test_a_document_without_clusters_counts_against_the_other_side():
    pair, nothing = chains([0, 1], id="a"), chains(id="b")
    scores = score([pair, nothing], [pair, chains([0, 1], id="b")])
    assert recall_and_precision(scores, "bcub") == (1, 0.5)


def test_two_lone_topics_with_one_text_are_paired_whatever_their_ids():
    with pytest.warns(UserWarning, match="paired by their text.*'a' with 'b'"):
        assert score([chains([0, 1], id="a")], [chains([0, 1], id="b")])["conll"] == 1
