"""An answer, judged against the consensus or gold."""

from spacy_crowdcoref import Annotation, Link, Topic
from spacy_crowdcoref.web.evidence import Decision, chains, comparison, judge

WORDS = "Ann met Bob . She thanked him and he gave her a map"
TOKENS = WORDS.split()
ANN, SHE, HER, BOB, HIM, HE, MAP = (0, 1), (4, 5), (10, 11), (2, 3), (6, 7), (8, 9), (11, 13)
GOLD = Topic("t", TOKENS, clusters=[[ANN, SHE, HER], [BOB, HIM, HE], [MAP]])


def faults(reference=GOLD, **labels):
    verdict = judge(Annotation("w", **labels), reference)
    return [(d.mention, d.given, d.expected) for d in verdict.disagreements]


def test_a_link_to_any_mention_of_the_entity_agrees():
    assert faults(clusters=GOLD.clusters) == []
    assert faults(links=[Link(HER, "DO", [ANN]), Link(BOB, "DN")]) == []
    assert faults(links=[Link(HER, "DN")]) == [(HER, Decision("DN"), Decision("DO", (ANN,)))]


def test_joining_two_chains_is_worse_than_missing_a_link_or_rejecting_a_singleton():
    found = faults(clusters=[[ANN, SHE], [HIM, HE, HER], [BOB]], rejected=[MAP])
    assert found == [
        (HER, Decision("DO", (HIM,)), Decision("DO", (ANN,))),
        (HIM, Decision("DN"), Decision("DO", (BOB,))),
        (MAP, Decision("rejected"), Decision("DN")),
    ]


def test_a_stray_mention_is_blamed_and_the_one_after_it_is_not():
    found = faults(clusters=[[ANN, SHE, HE, HER], [BOB, HIM], [MAP]])
    assert found == [(HE, Decision("DO", (ANN,)), Decision("DO", (BOB,)))]


def test_a_moved_span_is_one_slight_disagreement_and_keeps_its_links():
    found = faults(clusters=[[(0, 2), SHE, HER], [BOB, HIM, HE], [MAP]])
    assert found == [(ANN, Decision("moved", ((0, 2),)), Decision("moved"))]


def test_what_partial_gold_omits_is_not_judged():
    partial = Topic("t", TOKENS, clusters=[[ANN, HER]])
    assert judge(Annotation("w", clusters=GOLD.clusters), partial) == (2, [])


def test_like_chains_have_one_number_on_both_sides():
    answer = Annotation("w", clusters=[[ANN], [BOB, HIM, HE], [SHE, MAP], [HER]])
    laid = comparison(GOLD, answer, GOLD)
    own, other = (
        {m["span"]: m["chain"] for m in laid[s]["mentions"]} for s in ("answer", "reference")
    )
    assert own[BOB] == other[BOB] == 2
    worst = laid["rows"][0]
    assert (worst["before"], worst["words"]) == ("thanked him and he gave her ", "a map")
    assert worst["given"]["words"] == ["She"]


def test_unsure_mentions_are_marked():
    links = [Link(ANN, "DN", confidence=1), Link(SHE, "DO", [ANN], confidence=0.4)]
    assert [m["unsure"] for m in chains(Topic("t", TOKENS, links=links))["mentions"]] == [
        False,
        True,
    ]
