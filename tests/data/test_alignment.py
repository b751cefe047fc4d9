import pytest
from helpers import METHODS, clusters, crowds, links
from hypothesis import given

from spacy_crowdcoref import Annotation, CrowdCorefError, Link, Topic, aggregate
from spacy_crowdcoref.data.alignment import align
from spacy_crowdcoref.data.records import labelled

ANCHORS = [[(10, 11)], [(12, 13)]]


def crowd(*sheets, mentions=None, **fields):
    """A sheet is an annotation, or clusters to which two undisputed mentions are added."""
    annotations = [
        s if isinstance(s, Annotation) else Annotation(f"w{n}", clusters=[*s, *ANCHORS])
        for n, s in enumerate(sheets)
    ]
    return Topic("t", ["w"] * 30, mentions=mentions, annotations=annotations, **fields)


def disputed(topic, trusted=()):
    return [mention for mention in align(topic, trusted).mentions if [mention] not in ANCHORS]


def test_the_most_used_boundaries_win_and_every_vote_counts():
    topic = crowd([[(0, 2), (5, 6)]], [[(0, 3), (5, 6)]], [[(0, 3)], [(5, 6)]])
    assert aggregate([topic], method="majority")[0].clusters[0] == ((0, 3), (5, 6))


def test_a_tie_goes_to_the_offered_span():
    assert disputed(crowd([[(0, 2)]], [[(0, 3)]], mentions=[(0, 3)])) == [(0, 3)]


def test_spans_that_one_annotator_told_apart_are_never_fused():
    topic = crowd([[(0, 1)], [(0, 2)]], [[(0, 1)]], [[(0, 2)]])
    assert disputed(topic) == [(0, 1), (0, 2)]


def test_offered_spans_are_never_fused():
    topic = crowd([[(0, 1)]], [[(0, 2)]], mentions=[(0, 1), (0, 2)])
    assert disputed(topic) == [(0, 1), (0, 2)]


def test_chains_tell_nested_mentions_apart_and_join_unlike_spans():
    his, his_dog, tom, rex = (4, 5), (4, 6), (0, 1), (2, 3)
    assert disputed(crowd([[tom, his], [rex]], [[tom], [rex, his_dog]])) == [tom, rex, his, his_dog]
    head, phrase = (8, 9), (4, 9)
    assert len(disputed(crowd([[tom, head]], [[tom, phrase]]))) == 2
    assert len(disputed(crowd([[tom], [head]], [[tom], [phrase]]))) == 3


def test_an_added_span_needs_half_of_those_who_read_there():
    assert disputed(crowd([[(0, 1)]], [], [])) == []
    assert disputed(crowd([[(0, 1)]], [[(0, 1)]], [])) == [(0, 1)]
    tied = aggregate([crowd([[(0, 1)]], [])], method="majority")[0]
    assert tied.links[0] == Link((0, 1), "DN", confidence=0.5)


def test_an_annotator_who_did_not_read_a_document_has_no_say_in_it():
    documents = [{"id": "a", "start": 0}, {"id": "b", "start": 14}]
    assert disputed(crowd([[(15, 16)]], [], [], documents=documents)) == [(15, 16)]


def test_not_seen_and_rejected_are_different():
    offered = [(0, 1), (10, 11), (12, 13)]
    assert disputed(crowd([[(0, 1)]], [], [], mentions=offered)) == [(0, 1)]
    against = [Annotation(name, clusters=ANCHORS, rejected=[(0, 1)]) for name in "xy"]
    assert disputed(crowd([[(0, 1)]], *against, mentions=offered)) == []


def test_silence_in_links_without_a_list_of_mentions_rejects_nothing():
    sheets = [links("a", {0: "DN", 10: "DN"}), links("b", {10: "DN"}), links("c", {10: "DN"})]
    assert disputed(crowd(*sheets)) == [(0, 1)]


@pytest.mark.parametrize("method", METHODS)
def test_a_chain_goes_on_past_a_mention_that_is_voted_out(method):
    sheets = [links("a", {0: "DN", 1: 0, 2: 1}), clusters("b", [0, 1, 2])]
    sheets += [Annotation(name, rejected=[(1, 2)]) for name in "xyz"]
    (result,) = aggregate([crowd(*sheets, mentions=[(0, 1), (1, 2), (2, 3)])], **METHODS[method])
    assert result.clusters == (((0, 1), (2, 3)),)


def test_a_trusted_annotator_decides_on_spans():
    expert = Annotation("expert", links=[Link((0, 3), "DN"), Link((7, 8), "DN")], rejected=[(5, 6)])
    sheet = [[(0, 2)], [(5, 6)], [(8, 9)]]
    assert disputed(crowd(sheet, sheet, expert), ["expert"]) == [(0, 3), (7, 8), (8, 9)]


@given(crowds())
def test_alignment_is_one_to_one(topics):
    for topic in topics:
        index = align(topic).index
        for spans in [topic.mentions or (), *(set(labelled(a)) for a in topic.annotations)]:
            kept = [index[span] for span in spans if span in index]
            assert len(kept) == len(set(kept))


def fixing(name, **extra):
    """Cuts the offered (0, 9) down to (0, 2), which by overlap alone would be another mention."""
    return Annotation(name, clusters=[[(0, 2)], *ANCHORS], extra=extra or None)


OFFERED = [(0, 9), (10, 11), (12, 13)]


@pytest.mark.parametrize("extra", [{}, {"crowdcoref_fixes": [[[0, 9], [0, 2]]]}])
def test_a_fixed_span_is_the_offered_one_that_it_replaced(extra):
    fixers = [fixing(name, **extra) for name in "xy"]
    assert disputed(crowd(*fixers, mentions=OFFERED)) == [(0, 2)]
    assert disputed(crowd(*fixers, [[(0, 9)]], mentions=OFFERED)) == [(0, 2)]
    assert disputed(crowd(fixers[0], [[(0, 9)]], mentions=OFFERED)) == [(0, 9)]


def test_no_fix_is_inferred_from_work_that_leaves_other_mentions_out():
    assert disputed(crowd(fixing("x"), mentions=[*OFFERED, (20, 21)])) == [(0, 2), (0, 9), (20, 21)]


def test_a_damaged_record_of_fixes_is_named():
    with pytest.raises(CrowdCorefError, match="topic 't': annotator 'x': 'crowdcoref_fixes'"):
        align(crowd(fixing("x", crowdcoref_fixes=[[[0, 9]]]), mentions=OFFERED))


def test_answers_to_questions_say_nothing_against_an_added_span():
    asked = Annotation("q", links=[Link((10, 11), "DN"), Link((12, 13), "DN")])
    marked = Annotation("q", links=asked.links, extra={"crowdcoref_asked_only": True})
    for answers, expected in [(asked, []), (marked, [(0, 1)])]:
        assert disputed(crowd([[(0, 1)]], [], answers, mentions=OFFERED[1:])) == expected
