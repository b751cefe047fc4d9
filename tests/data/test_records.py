import pickle

import pytest
from helpers import clusters, crowds, links, partitions, span
from hypothesis import given

from spacy_crowdcoref import Annotation, CrowdCorefError, Link, Topic
from spacy_crowdcoref.data import records
from spacy_crowdcoref.data.views import clusters_of, links_of, links_to_clusters

BASE = {"id": "t", "tokens": ["Ann", "sings", "she", "does"], "mentions": [[0, 1], [2, 3]]}


def by_w(**fields):
    return {"annotations": [{"annotator": "w", **fields}]}


def link(label, **fields):
    return by_w(links=[{"mention": [2, 3], "label": label, **fields}])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"mentions": [[3, 5]]}, r"span \[3, 5\] is out of range: the topic has 4 tokens"),
        ({"mentions": [[2, 2]]}, "out of range"),
        ({"mentions": [[-1, 2]]}, "out of range"),
        ({"mentions": [[0.5, 2]]}, "whole number"),
        ({"mentions": [[False, True]]}, "whole number"),
        ({"mentions": [0, 1]}, r"a span must be \[start, end\]"),
        ({"tokens": "Ann sings"}, "'tokens' must be a list"),
        ({"tokens": ["a", "", "b"]}, "token 1 must be a non-empty string"),
        ({"tokens": ["a", "\ud800", "b"]}, "half a character"),
        ({"tokens": None}, "has no 'tokens'"),
        ({"spaces": [True]}, "each of the 4 tokens"),
        ({"sentence_starts": [2, 0]}, "sentence start 0 is out of order"),
        ({"documents": [{"id": "a", "start": 9}]}, "document start 9"),
        ({"documents": [{"id": "a", "start": 0}, {"id": "a", "start": 2}]}, "duplicate document"),
        ({"meta": 3}, "'meta' must be an object"),
        ({"annotation": []}, "did you mean 'annotations'"),
        (link("XX"), r"annotator 'w': mention \[2, 3\]: unknown label 'XX'"),
        (link("DO"), "DO needs 'antecedents'"),
        (link("DN", antecedents=[[0, 1]]), "DN takes no"),
        (link("DO", antecedents=[[2, 3]]), "its own antecedent"),
        (link("DO", antecedents=[[1, 2]]), r"antecedent \[1, 2\] of \[2, 3\] is no mention"),
        (link("DO", antecedent=[[0, 1]]), "did you mean 'antecedents'"),
        (link("DN", confidence=2), "from 0 to 1"),
        (by_w(), "needs 'clusters' or 'links'"),
        (by_w(clusters=[[[0, 9]]]), "annotator 'w': span .* out of range"),
        (by_w(clusters=[[[0, 1]], [[0, 1]]]), "in 'clusters' twice"),
        (by_w(clusters=[[]]), "a cluster is empty"),
        (by_w(clusters=[[[0, 1]]], rejected=[[0, 1]]), "both rejected and labelled"),
        (by_w(links=[{"mention": [0, 1], "label": "DN"}] * 2), "in 'links' twice"),
        (by_w(clusters=[[[0, 1]]], links=[{"mention": [0, 1], "label": "NR"}]), "in no cluster"),
        (
            {"annotations": [{"annotator": 7, "links": []}, {"annotator": "7", "links": []}]},
            "duplicate annotator id '7'",
        ),
    ],
)
def test_a_bad_record_names_the_topic_and_the_cause(fields, message):
    with pytest.raises(CrowdCorefError, match=f"topic 't'.*{message}"):
        Topic.from_dict(BASE | fields)


def test_a_record_from_a_later_release_is_refused():
    with pytest.raises(CrowdCorefError, match=r"format_version 2.*upgrade"):
        Topic.from_dict(BASE | {"format_version": 2})


def test_values_are_normalised():
    annotation = {"annotator": 7, "links": [{"mention": [2.0, "3"], "label": " nr "}]}
    made = Topic.from_dict(
        BASE | {"mentions": [[2, 3], [0, 1], [2, 3]], "annotations": [annotation]}
    )
    assert made.mentions == ((0, 1), (2, 3))
    assert made.annotations == (links("7", {2: "NR"}),)
    assert [Annotation(name, links=[]).annotator for name in ("007", 7.0)] == ["007", "7"]


def test_fields_that_are_not_ours_are_kept():
    record = BASE | {
        "speakers": ["a"],
        "meta": {"nested": [1, {"x": None}]},
        "documents": [{"id": "d", "start": 0, "url": "u"}],
        **by_w(seconds=4, links=[{"mention": [0, 1], "label": "DN", "note": "sure"}]),
    }
    assert Topic.from_dict(record).to_dict() == record


@given(crowds())
def test_records_survive_plain_data(topics):
    assert [Topic.from_dict(topic.to_dict()) for topic in topics] == topics


class OwnLink(Link):
    pass


def test_records_survive_pickling(crowd):
    marked = Link(span(1), "DO", [span(0)], confidence=0.5, extra={"note": "sure"})
    saved = [crowd, marked, OwnLink(span(0), "DN")]
    assert pickle.loads(pickle.dumps(saved)) == saved


FLAWLESS = [
    {"annotator": "a", "clusters": [[[2, 3], [0, 1]], [[1, 2]]], "seconds": 3},
    {
        "annotator": "b",
        "links": [
            {"mention": [0, 1], "label": "DN"},
            {"mention": [1, 2], "label": "PR", "antecedents": [[0, 1]]},
            {"mention": [2, 3], "label": "DO", "antecedents": [[1, 2], [0, 1]]},
        ],
    },
]
ODD_VALUES = [None, True, False, 0, 1, 1.0, 9, "1", "01", "do", "DO", "NR", "PR", "a", " ", [], {}]
ODD_VALUES += [[0, 1], (0, 1), {0, 1}, {0: 0, 1: 1}, [2, 3], [3, 4], [0, 1, 2], [[0, 1]], [[]]]
ODD_KEYS = ["antecedents", "antecedent", "confidence", "clusters", "links", "rejected", "link"]


def damaged(value):
    """Every copy of a value with one part replaced, removed, repeated or added."""
    yield from ODD_VALUES
    if isinstance(value, list):
        for place, item in enumerate(value):
            for items in ([], [item, item], *([other] for other in damaged(item))):
                yield [*value[:place], *items, *value[place + 1 :]]
    elif isinstance(value, dict):
        yield from (value | {key: odd} for key in ODD_KEYS for odd in ODD_VALUES)
        for key, item in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from (value | {key: other} for other in damaged(item))


def test_the_shortcuts_give_what_the_full_checks_give(monkeypatch):
    def outcome(annotations):
        try:
            return repr(Topic("t", list("abcd"), mentions=offered, annotations=annotations))
        except CrowdCorefError as error:
            return str(error)

    offered = [span(0), span(1), span(2)]
    with monkeypatch.context() as patched:
        patched.delattr(Annotation, "from_dict")
        assert outcome(FLAWLESS).startswith("Topic(")
    cases = list(damaged(FLAWLESS))
    quick = list(map(outcome, cases))
    monkeypatch.setattr(records, "_if_flawless", lambda *_: None)
    assert quick == list(map(outcome, cases))


def test_a_set_is_refused_whatever_order_it_happens_to_have():
    with pytest.raises(CrowdCorefError, match="'mentions' must be a list"):
        Topic("t", ["a"], mentions={(0, 1)})


def test_only_single_do_links_join_entities():
    annotation = links("w", {0: "DN", 1: ("PR", 0), 2: 0, 3: "DN", 4: [0, 3], 5: 4, 6: "NR"})
    assert clusters_of(annotation) == ((span(0), span(2)), (span(3),), (span(4), span(5)))


def test_a_cluster_links_to_its_nearest_earlier_mention():
    assert (
        links_of(clusters("w", [4, 0, 2], [1])) == links("w", {0: "DN", 1: "DN", 2: 0, 4: 2}).links
    )


@given(partitions())
def test_clusters_survive_links(groups):
    annotation = Annotation("w", clusters=groups)
    assert links_to_clusters(links_of(annotation)) == clusters_of(annotation)
