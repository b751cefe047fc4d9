"""Agreement against NLTK's alpha and our scorer, and what counts as a judgment."""

from dataclasses import replace
from itertools import combinations
from random import Random

import pytest
from helpers import SHARED, clusters, crowds, links, span, topic
from hypothesis import given
from nltk.metrics import AnnotationTask, binary_distance, masi_distance

from spacy_crowdcoref import Annotation, Topic, read, score
from spacy_crowdcoref.data.views import clusters_of, links_of
from spacy_crowdcoref.scoring.agreement import alpha, pairs
from spacy_crowdcoref.scoring.agreement.corpus import agreement
from spacy_crowdcoref.simulation.crowd import simulate

SETTINGS = {"with_singletons": "keep", "without_singletons": "drop"}


def within(topics, setting="with_singletons", **options):
    return agreement(topics, **options).figures["within_documents"][setting]


def document_of(text, mention):
    return sum(document.start <= mention[0] for document in text.documents)


def set_values(topics, *, across, singletons):
    """NLTK's (coder, item, value), written out as docs/report.md defines them."""
    values = []
    for text in topics:
        marked = {link.mention for a in text.annotations for link in links_of(a)}
        for a in text.annotations:
            judged = {link.mention for link in links_of(a)} | set(a.rejected)
            if a.clusters is not None:
                judged |= marked - set(text.mentions or ())
            for mention in judged:
                chain = next((chain for chain in clusters_of(a) if mention in chain), ())
                others = frozenset(
                    (text.id, other)
                    for other in chain
                    if other != mention
                    and (across or document_of(text, other) == document_of(text, mention))
                )
                values.append((a.annotator, (text.id, mention), others))
    linked = {item for _, item, others in values if others}
    return [value for value in values if singletons == "keep" or value[1] in linked]


def masi(one, other):
    # NLTK divides by zero on two empty sets.
    return masi_distance(one, other) if one or other else 0.0


def nltk_alpha(values, distance):
    """None where alpha is not defined. NLTK gives 1 or an error there."""
    items = [item for _, item, _ in values]
    if len({value for _, item, value in values if items.count(item) > 1}) < 2:
        return None
    return pytest.approx(AnnotationTask(values, distance).alpha(), abs=1e-9)


def check_against_nltk(topics):
    figures = agreement(topics).figures
    several = [text for text in topics if len(text.documents) > 1]
    for name, singletons in SETTINGS.items():
        for scope, texts, across in (("within", topics, False), ("across", several, True)):
            expected = nltk_alpha(set_values(texts, across=across, singletons=singletons), masi)
            assert figures[f"{scope}_documents"][name]["alpha"] == expected
    classes = [
        (a.annotator, (text.id, link.mention), link.label)
        for text in topics
        for a in text.annotations
        for link in links_of(a)
    ]
    assert figures["class_alpha"] == nltk_alpha(classes, binary_distance)
    return figures


def test_alpha_on_the_sample_is_nltks(crowd, monkeypatch):
    monkeypatch.setattr(alpha, "_BLOCK", 100)
    figures = check_against_nltk(crowd)
    scopes = ("within_documents", "across_documents")
    assert len({figures[scope][name]["alpha"] for scope in scopes for name in SETTINGS}) == 4


@given(crowds())
def test_alpha_on_any_crowd_is_nltks(topics):
    check_against_nltk(topics)


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public corpora")
@pytest.mark.parametrize(("corpus", "size"), [("ezcoref", 6), ("phrase-detectives", 1)])
def test_alpha_on_real_crowds_is_nltks(corpus, size):
    figures = check_against_nltk(read(SHARED / corpus / "crowd.jsonl")[:size])
    assert 0 < figures["within_documents"]["with_singletons"]["alpha"] < 1


def work_of(topics, annotator):
    return [
        Topic(text.id, text.tokens, clusters=clusters_of(a))
        for text in topics
        for a in text.annotations
        if a.annotator == annotator
    ]


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("options", [{"style": "mixed"}, {"span_noise": 0.15}], ids=str)
def test_two_annotators_agree_as_the_scorer_scores_them(gold, setting, options):
    pair = [replace(t, documents=()) for t in simulate(gold, annotators=2, **options)]
    one, other = (work_of(pair, a.annotator) for a in pair[0].annotations)
    expected = score(one, other, singletons=SETTINGS[setting])["conll"]
    assert within(pair, setting)["conll"] == pytest.approx(expected)


def test_pairs_are_weighted_by_what_they_compare():
    groups = {"a": [[0, 1, 2], [3]], "b": [[0, 1], [2, 3]], "c": [[0], [1], [2], [3]]}
    topics = [topic(4, *(clusters(name, *chains) for name, chains in groups.items()))]
    twos = list(combinations(groups, 2))
    scores = [score(work_of(topics, one), work_of(topics, other)) for one, other in twos]
    weights = {"muc": [4, 2, 2], "bcub": [8, 8, 8], "ceafe": [4, 6, 6]}
    means = [
        sum(s[metric]["f1"] * w for s, w in zip(scores, sizes, strict=True)) / sum(sizes)
        for metric, sizes in weights.items()
    ]
    assert within(topics)["conll"] == pytest.approx(sum(means) / 3)


def test_links_across_documents_count_only_across():
    documents = [{"id": "x", "start": 0}, {"id": "y", "start": 2}]
    apart, joined = clusters("a", [0, 1], [2, 3]), links("b", {0: "DN", 1: 0, 2: 1, 3: 2})
    figures = agreement([topic(4, apart, joined, documents=documents)]).figures
    assert figures["within_documents"]["with_singletons"] == {"conll": 1, "alpha": 1}
    assert max(figures["across_documents"]["with_singletons"].values()) < 0.8


def test_a_mention_that_was_not_seen_is_no_disagreement_and_a_rejected_one_is():
    whole = links("a", {0: "DN", 1: 0, 2: 1, 3: "DN", 4: 3})
    for part in (links("b", {2: 1, 4: 3}), clusters("b", [0, 1], [3, 4])):
        assert within([topic(5, whole, part)])["conll"] == 1
    assert within([topic(5, whole, links("b", {2: 1, 4: 0}))])["conll"] < 1
    rejecting = replace(clusters("b", [0, 1], [3, 4]), rejected=[span(2)])
    assert within([topic(5, whole, rejecting)])["conll"] < 1


def test_a_review_replaces_what_it_reviewed_and_the_trusted_are_left_out():
    first, replaced = clusters("a", [0, 1], [2, 3]), clusters("b", [0, 3], [1, 2])
    plain = clusters("r", [0, 1, 2], [3])
    review = replace(plain, extra={"review_of": "b"})
    found = agreement([topic(4, first, replaced, review, links("t", {2: "DN"}))], trusted={"t"})
    assert found.figures == agreement([topic(4, first, plain)]).figures
    assert (set(found.by_annotator), found.reviews) == ({"a", "r"}, 1)


def test_figures_that_are_not_defined_are_none():
    nothing = {"conll": None, "alpha": None}
    assert within([topic(2, clusters("a", [0, 1]))]) == nothing
    assert within([topic(2, Annotation("a", rejected=[span(0)]))]) == nothing
    unlinked = [topic(2, clusters("a", [0], [1]), clusters("b", [0], [1]))]
    assert within(unlinked, "without_singletons") == nothing
    assert agreement(unlinked).figures["across_documents"]["with_singletons"] == nothing


def test_too_many_pairs_are_sampled(monkeypatch):
    monkeypatch.setattr(pairs, "_MOST_WORK", 52 * 10)
    for size, is_sampled in ((5, False), (9, True)):
        found = agreement([topic(2, *(clusters(f"w{n}", [0, 1]) for n in range(size)))])
        assert (found.pairs, found.is_sampled) == (10, is_sampled)


def kappa(*annotations, size=6):
    return agreement([topic(size, *annotations)]).figures["decision_kappa"]


def test_kappa_on_a_case_worked_out_on_paper():
    # They agree on three of four mentions. The pooled entities are {0, 2, 3} and {1}, so two
    # earlier mentions are of one entity with chances 0, 1, 1/2 and 5/9.
    found = agreement([topic(4, clusters("a", [0, 2, 3], [1]), clusters("b", [0, 2], [1], [3]))])
    chance = (5 / 8) ** 2 + (3 / 8) ** 2 * (0 + 1 + 1 / 2 + 5 / 9) / 4
    expected = pytest.approx((3 / 4 - chance) / (1 - chance))
    assert found.figures["decision_kappa"] == expected
    (pair,) = found.by_pair()
    assert (pair["annotators"], pair["mentions"], pair["agreed"]) == (["a", "b"], 4, 3 / 4)
    assert pair["decision_kappa"] == found.of_topics(["t"])["decision_kappa"] == expected


def test_kappa_compares_entities_and_not_antecedents():
    chains = clusters("a", [0, 2, 4], [1, 3], [5])
    start = {0: "DN", 1: "DN", 2: 0, 3: 1}
    assert kappa(chains, links("b", start | {4: 0, 5: "DN"})) == 1
    assert kappa(chains, links("forwards", {0: 2, 1: 3, 2: 4, 3: "DN", 4: "DN", 5: "DN"})) == 1
    assert kappa(chains, links("b", start | {4: 1, 5: "DN"})) < 1
    plurals = [
        links(name, start | {4: 0, 5: both}) for name, both in (("a", [0, 1]), ("b", [3, 4]))
    ]
    assert kappa(*plurals) == 1
    assert kappa(chains) is None


def test_one_broken_link_counts_once_however_long_the_chain():
    for size in (10, 100):
        broken = clusters("b", range(size // 2), range(size // 2, size))
        (pair,) = agreement([topic(size, clusters("a", range(size)), broken)]).by_pair()
        assert pair["agreed"] == (size - 1) / size


def test_kappa_is_alike_on_short_and_long_texts_where_alpha_is_not():
    def crowd_on(texts, size, kind):
        random, gold = Random(0), []
        for number in range(texts):
            chains = [[] for _ in range(size // 5)]
            # A few main characters, and many entities that are seldom mentioned.
            weights = [1 / rank for rank in range(1, len(chains) + 1)]
            for mention, chain in enumerate(random.choices(chains, weights, k=size)):
                chain.append(span(mention))
            gold.append(replace(topic(size, id=f"t{number}"), clusters=list(filter(None, chains))))
        return agreement(simulate(gold, annotators=3, kinds=[kind])).figures

    short, long = crowd_on(20, 100, "skilled"), crowd_on(1, 2000, "skilled")
    alphas = [figures["within_documents"]["with_singletons"]["alpha"] for figures in (short, long)]
    assert alphas[0] - alphas[1] > 0.15
    assert short["decision_kappa"] == pytest.approx(long["decision_kappa"], abs=0.05)
    assert short["decision_kappa"] > 0.8
    assert crowd_on(1, 1000, "random")["decision_kappa"] < 0.1


def test_answers_to_questions_say_nothing_of_the_other_mentions():
    whole = [clusters(name, [0, 1, 2, 3, 4], [5, 6]) for name in "ab"]
    asked = {"crowdcoref_asked_only": True}
    agreeing = replace(links("q", {2: 0, 4: 3, 5: "DN"}), extra=asked)
    found = agreement([topic(7, *whole, agreeing)])
    assert found.figures == agreement([topic(7, *whole)]).figures
    assert [pair["mentions"] for pair in found.by_pair()] == [7, 3, 3]
    assert (found.questions, found.partial) == (1, 0)
    assert kappa(*whole, replace(links("q", {6: 0}), extra=asked), size=7) < 1


@given(crowds())
def test_kappa_depends_on_no_order_and_no_name(topics):
    def renamed(text):
        mirrored = [replace(a, annotator=str(200 - ord(a.annotator))) for a in text.annotations]
        return replace(text, annotations=mirrored[::-1])

    expected = agreement(topics).figures["decision_kappa"]
    found = agreement(list(map(renamed, topics[::-1]))).figures["decision_kappa"]
    assert found == (None if expected is None else pytest.approx(expected))
