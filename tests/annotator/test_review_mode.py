"""Reviewing in real Chromium: one annotation, as in CoRefi, or the unsure part of a consensus."""

from dataclasses import replace

import pytest
from annotating import current, mark, phrases, press, read_member, result, start, task, token
from helpers import chains, clusters, span, topic

from spacy_crowdcoref import Link, aggregate, read, write
from spacy_crowdcoref.annotator.configs import consensus_config, review_config


def review(page, record, **work):
    start(page, {"mode": "review", "task": record | {"annotations": [{"annotator": "w", **work}]}})


def candidates(page):
    chips = page.locator(".candidates .chip")
    return chips.evaluate_all(
        "all => all.map(c => (c.querySelector('bdi') ?? c.firstChild).textContent)"
    )


def test_table_3_of_the_paper(page):
    record = task("Bank of America , the American bank , or BoA")
    review(page, record, clusters=[[[0, 3], [5, 7], [9, 10]]])
    assert (current(page), candidates(page)) == ("Bank of America", ["New cluster"])
    press(page, "Space")
    assert (current(page), candidates(page)) == ("American bank", ["Bank of America"])
    press(page, "Shift+ArrowLeft", "f")
    assert (current(page), candidates(page)) == ("American", ["Bank of America"])
    press(page, "Control+Space")
    assert (current(page), candidates(page)) == ("bank", ["Bank of America", "American"])
    press(page, "Space")
    assert (current(page), candidates(page)) == ("BoA", ["Bank of America", "American"])
    press(page, "Space")
    assert phrases(page) == [["Bank of America", "bank", "BoA"], ["American"]]
    assert result(page).annotations[0].extra["review_of"] == "w"


def test_the_papers_a_b_c_example_through_undo_and_reassignment(page):
    review(page, task("A B C"), clusters=[[[0, 1], [1, 2], [2, 3]]])
    press(page, "Space", "c")
    assert candidates(page) == ["A", "B"]
    above, below = (page.locator(part).bounding_box()["y"] for part in (".candidates", ".bank"))
    assert above < below
    press(page, "Control+z", "Space")
    assert candidates(page) == ["A"]
    token(page, 1).click(modifiers=["Control"])
    press(page, "c")
    assert candidates(page) == ["A", "B"]
    page.locator(".candidates").get_by_role("option", name="B").click()
    press(page, "Space")
    assert phrases(page) == [["A"], ["B", "C"]]


def test_merged_spans_bring_the_candidates_of_both(page):
    work = [[[0, 1], [3, 4]], [[1, 2], [4, 5], [6, 7]]]
    review(page, task("Ann Leeds ; Ann Leeds ; it"), clusters=work)
    press(page, "Space", "Space")
    mark(page, 3, 4)
    press(page, "f")
    assert candidates(page) == ["Ann", "Leeds"]
    press(page, "2", "1", "Space")
    assert (current(page), candidates(page)) == ("it", ["Leeds", "Ann"])


def test_a_nested_mention_does_not_borrow_the_outer_ones_candidates(page):
    work = [[[0, 3]], [[2, 3], [4, 5]]]
    review(page, task("mayor of Leeds ; it"), clusters=work)
    press(page, "Space", "Space")
    assert candidates(page) == ["Leeds"]


def test_space_alone_agrees_with_every_kind_of_decision(page):
    links = [
        {"mention": [0, 1], "label": "DN"},
        {"mention": [1, 2], "label": "DN"},
        {"mention": [2, 3], "label": "PR", "antecedents": [[0, 1]]},
        {"mention": [3, 4], "label": "NR"},
        {"mention": [5, 6], "label": "DO", "antecedents": [[0, 1], [1, 2]]},
        {"mention": [6, 8], "label": "DO", "antecedents": [[5, 6]]},
    ]
    record = task("Ann Bob vet it so they the two", 0, 1, 2, 3, 4, 5, 6, 7)
    review(page, record, links=links, rejected=[[4, 5], [7, 8]])
    press(page, *["Space"] * 7)
    work = result(page).annotations[0].to_dict()
    assert read_member(page, "done")
    assert phrases(page) == [["Ann"], ["Bob"], ["they", "the two"]]
    assert (work["links"], work["rejected"]) == (links[2:5], [[4, 5], [7, 8]])


def test_a_review_replaces_its_annotation_in_the_aggregate(page, tmp_path):
    crowd = topic(3, clusters("w", [0, 1], [2]))
    start(page, review_config(crowd, "w", annotator="r"))
    press(page, "Space", "c", "ArrowUp", "Space")
    write([crowd], tmp_path / "crowd.jsonl")
    write([result(page)], tmp_path / "review.jsonl")
    assert chains(aggregate(read(tmp_path), method="majority")[0]) == [[0], [1, 2]]


def consensus(groups, unsure):
    links = [
        Link(
            span(m),
            "DO" if n else "DN",
            [span(group[n - 1])] * bool(n),
            confidence=0.4 if m in unsure else 0.9,
        )
        for group in groups
        for n, m in enumerate(group)
    ]
    return topic(len(links), clusters=[[span(m) for m in group] for group in groups], links=links)


def decided(page):
    links = result(page).annotations[0].links
    return {
        link.mention[0]: link.antecedents[0][0] if link.antecedents else link.label
        for link in links
    }


def test_a_consensus_stops_only_under_the_threshold(page):
    start(page, consensus_config(consensus([[0, 2, 4], [1], [3, 5]], unsure={2, 3}), 0.5))
    assert (current(page), page.locator(".top .count").inner_text()) == ("w2", "0 of 2 mentions")
    press(page, "c")
    assert (current(page), candidates(page)) == ("w3", ["New cluster"])
    token(page, 1).click()
    press(page, "Space")
    # w4 stays with the confident w0, and w5 follows the only mention that it was linked to.
    assert read_member(page, "done")
    assert chains(result(page)) == [[0, 4], [1, 3, 5], [2]]
    assert decided(page) == {2: "DN", 3: 1, 4: 0}


def test_a_consensus_without_unsure_mentions_is_done_at_once(page):
    start(page, consensus_config(consensus([[0, 1]], unsure=()), stops=[]))
    assert read_member(page, "done")
    assert decided(page) == {}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["c"], [[(0, 1), (4, 5)], [(2, 3)]]),
        (["x"], [[(0, 1), (4, 5)]]),
        (["Shift+ArrowRight", "f", "Space"], [[(0, 1), (2, 4), (4, 5)]]),
    ],
)
def test_a_reviewers_file_overrules_a_unanimous_crowd(page, tmp_path, keys, expected):
    crowd = topic(5, *(clusters(name, [0, 2, 4]) for name in "abc"))
    crowd = replace(crowd, mentions=[span(0), span(2), span(4)])
    start(page, consensus_config(aggregate([crowd])[0], stops=[span(2)], annotator="r"))
    press(page, *keys)
    write([crowd], tmp_path / "crowd.jsonl")
    write([result(page)], tmp_path / "review.jsonl")
    assert list(map(list, aggregate(read(tmp_path))[0].clusters)) == expected


def test_a_review_does_not_revive_a_span_that_the_crowd_had_fixed(page, tmp_path):
    fixed = [replace(clusters(name), clusters=[[(0, 2)], [(3, 4)]]) for name in "ab"]
    crowd = replace(topic(4, *fixed, clusters("c", [0], [3])), mentions=[span(0), span(3)])
    start(page, consensus_config(aggregate([crowd])[0], stops=[span(3)], annotator="r"))
    press(page, "ArrowUp", "Space")
    write([crowd], tmp_path / "crowd.jsonl")
    write([result(page)], tmp_path / "review.jsonl")
    assert aggregate(read(tmp_path))[0].clusters == (((0, 2), (3, 4)),)


def review_of_one_chain(page, tmp_path, name, *keys):
    """Three workers put five mentions in one chain, and a reviewer presses the keys."""
    crowd = topic(5, *(clusters(worker, [0, 1, 2, 3, 4]) for worker in "abc"))
    write([crowd], tmp_path / "crowd.jsonl")
    (before,) = aggregate([crowd])
    start(page, consensus_config(before, stops=[], annotator=name))
    press(page, *keys)
    write([result(page)], tmp_path / f"{name}.jsonl")
    return before, aggregate(read(tmp_path))[0]


def test_a_chains_first_mention_can_be_taken_out_and_the_rest_keep_their_confidence(page, tmp_path):
    before, after = review_of_one_chain(page, tmp_path, "r", *["ArrowUp"] * 5, "r", "c")
    assert chains(after) == chains(result(page)) == [[0], [1, 2, 3, 4]]
    for old, new in zip(before.links[2:], after.links[2:], strict=True):
        assert new.confidence == pytest.approx(old.confidence, abs=0.01)


def test_one_reviewers_decision_overrules_what_another_merely_left(page, tmp_path):
    review_of_one_chain(page, tmp_path, "r1", "ArrowUp", "r", "c")
    _, after = review_of_one_chain(page, tmp_path, "r2", *["ArrowUp"] * 4, "r", "x")
    assert chains(after) == [[0, 2, 3], [4]]
