"""What holds for every method."""

from dataclasses import replace

import pytest
from helpers import METHODS, chains, clusters, conll, crowds, decision, links, topic
from hypothesis import given

from spacy_crowdcoref import CrowdCorefError, Topic, aggregate
from spacy_crowdcoref.data.views import clusters_of, links_to_clusters
from spacy_crowdcoref.simulation.crowd import simulate

every_method = pytest.mark.parametrize("method", METHODS)
learning_methods = pytest.mark.parametrize("method", ["entity", "autoencoder", "mpa"])


def merge(method, *topics):
    return aggregate(topics, **METHODS[method])


def three(make, *arguments):
    return [make(name, *arguments) for name in "abc"]


@every_method
def test_unanimous_links_stand(method):
    answers = {0: "DN", 1: ("PR", 0), 2: "DN", 3: 0, 4: [0, 2], 5: 4, 6: "NR", 7: "PR"}
    (result,) = merge(method, topic(8, *three(links, answers)))
    assert (
        tuple(replace(link, confidence=None) for link in result.links) == links("x", answers).links
    )
    assert chains(result) == [[0, 3], [2], [4, 5]]


@every_method
def test_both_styles_count_together(method):
    work = [clusters("a", [0, 2], [1, 3]), links("b", {0: "DN", 1: "DN", 2: 0, 3: 1})]
    (result,) = merge(method, topic(4, *work, clusters("c", [0, 2], [1], [3])))
    assert chains(result) == [[0, 2], [1, 3]]


@every_method
def test_silence_is_no_vote(method):
    silent = [links(name, {0: "DN"}) for name in "bcde"]
    (result,) = merge(method, topic(3, links("a", {0: "DN", 1: 0}), *silent))
    assert chains(result) == [[0, 1], [2]]
    assert result.links[2].confidence == 0


@every_method
@pytest.mark.parametrize("answers", [{0: 2, 1: "DN", 2: "DN"}, {0: 2, 1: "DN", 2: 0}])
def test_forward_links_and_cycles_give_a_chain_that_starts_with_dn(method, answers):
    (result,) = merge(method, topic(3, *three(links, answers)))
    assert chains(result) == [[0, 2], [1]]
    assert [decision(result, 0), decision(result, 2)] == [("DN", []), ("DO", [0])]


@every_method
def test_a_forward_link_to_a_plural_does_not_make_a_mention_its_own_antecedent(method):
    (result,) = merge(method, topic(3, *three(links, {0: 2, 1: "DN", 2: [0, 1]})))
    assert chains(result) == [[0, 2], [1]]


@every_method
@pytest.mark.parametrize("outside", ["NR", ("PR", 0)])
def test_an_antecedent_outside_all_entities_gives_way_to_the_next_vote_or_to_dn(method, outside):
    start = {0: "DN", 1: outside, 3: 1}
    work = [links("a", start | {2: 1}), links("b", start | {2: 1}), links("c", start | {2: 0})]
    (result,) = merge(method, topic(4, *work))
    assert [decision(result, 2), decision(result, 3)] == [("DO", [0]), ("DN", [])]


@every_method
def test_topics_without_mentions_or_labels_pass_through(method, crowd):
    bare = [Topic("empty", []), Topic("text", ["Hi"], meta={"k": [1]}), topic(2, id="task")]
    empty, text, task = merge(method, *bare, crowd[0])[:3]
    assert (empty.tokens, empty.clusters, empty.links) == ((), (), ())
    assert (text.tokens, text.meta, text.clusters) == (("Hi",), {"k": [1]}, ())
    assert chains(task) == [[0], [1]]
    with pytest.warns(UserWarning, match="no topic has crowd labels"):
        assert merge(method, *bare) == [empty, text, task]


@every_method
def test_gold_in_the_input_changes_nothing(method, crowd, gold):
    blind = [replace(topic, mentions=None, annotations=topic.annotations[:1]) for topic in crowd]
    blind[0] = replace(blind[0], annotations=())
    given = [
        replace(t, clusters=g.clusters, links=g.links) for t, g in zip(blind, gold, strict=True)
    ]
    assert merge(method, *given) == merge(method, *blind)


@learning_methods
@pytest.mark.parametrize("style", ["clusters", "links", "mixed"])
def test_a_skilled_worker_ranks_first_and_a_random_one_last(method, style, gold):
    crowd = simulate(gold, annotators=5, style=style)
    results = merge(method, *crowd)
    assert conll(gold, results) > 0.75
    ranking = list(results.reliability)
    assert ranking[0].endswith("skilled")
    assert ranking[-1].endswith("random")


@pytest.mark.filterwarnings("ignore:no topic has crowd labels")
@every_method
@given(crowds())
def test_any_crowd_gives_a_consistent_result(method, topics):
    settings = METHODS[method]
    if method == "autoencoder":
        settings = settings | {"options": {"pretrain_epochs": 2, "epochs": 2}}
    for result in aggregate(topics, **settings):
        assert result == Topic.from_dict(result.to_dict())
        assert result.mentions == tuple(link.mention for link in result.links)
        assert result.clusters == links_to_clusters(result.links)
        clustered = {mention for cluster in result.clusters for mention in cluster}
        for link in result.links:
            assert (link.mention in clustered) == (link.label in ("DN", "DO"))
            if link.label == "DO" and len(link.antecedents) == 1:
                assert link.antecedents[0] in clustered
                assert link.antecedents[0] < link.mention


def reordered(topics):
    """The same crowd with everything reversed, and its annotators renamed against their order."""
    names = sorted({a.annotator for topic in topics for a in topic.annotations})
    alias = dict(zip(names, reversed(names), strict=True))

    def turn(annotation):
        return replace(
            annotation,
            annotator=alias[annotation.annotator],
            clusters=annotation.clusters and [c[::-1] for c in annotation.clusters[::-1]],
            links=annotation.links and annotation.links[::-1],
        )

    return [replace(t, annotations=[turn(a) for a in t.annotations[::-1]]) for t in topics[::-1]]


@pytest.mark.filterwarnings("ignore:no topic has crowd labels")
@pytest.mark.parametrize("method", ["entity", "mpa", "majority"])
@given(crowds())
def test_order_and_names_do_not_matter(method, topics):
    assert merge(method, *reordered(topics))[::-1] == merge(method, *topics)


@every_method
def test_order_and_names_do_not_matter_on_the_sample(method, crowd):
    assert merge(method, *reordered(crowd))[::-1] == merge(method, *crowd)


@pytest.mark.parametrize("method", ["entity", "mpa", "majority"])
def test_a_lone_annotator_is_taken_at_their_word(method, crowd):
    alone = [replace(topic, annotations=topic.annotations[:1]) for topic in crowd]
    expected = [
        clusters_of(topic.annotations[0]) for topic in alone if topic.annotations[0].clusters
    ]
    results = zip(merge(method, *alone), alone, strict=True)
    assert [r.clusters for r, topic in results if topic.annotations[0].clusters] == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"method": "vote"},
            "unknown method 'vote'; use one of entity, autoencoder, mpa, majority",
        ),
        ({"options": {"speed": 1}}, "unknown option 'speed'; use one of iterations"),
        ({"options": {"iterations": "many"}}, "iterations needs a value like 6"),
        ({"options": {"iterations": -1}}, "0 or more"),
        ({"method": "majority", "options": {"x": 1}}, "has no options"),
        ({"method": "autoencoder", "options": {"layers": 3}}, "use one of 1, 2"),
        ({"method": "mpa", "encoder": "bert"}, "mpa uses no encoder"),
        ({"method": "mpa", "trusted": ["a"]}, "takes no trusted annotators"),
        ({"trusted": ["z"]}, "trusted annotator 'z' is in no topic; the annotators are 'a'"),
        ({"seed": -1}, "the seed must be"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(CrowdCorefError, match=message):
        aggregate([topic(1, clusters("a", [0]))], **settings)
