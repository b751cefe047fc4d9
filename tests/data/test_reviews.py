from dataclasses import replace

import pytest
from helpers import METHODS, chains, clusters, links, span, topic

from spacy_crowdcoref import CrowdCorefError, aggregate
from spacy_crowdcoref.data.reviews import with_answers


def marked(annotation, **extra):
    return replace(annotation, extra=extra)


@pytest.mark.parametrize("method", METHODS)
def test_a_review_replaces_the_annotation_that_it_reviewed(method):
    review = marked(clusters("r", [0], [1]), review_of="a")
    both = aggregate([topic(2, clusters("a", [0, 1]), review)], **METHODS[method])
    assert both == aggregate([topic(2, review)], **METHODS[method])
    assert "a" not in both.reliability


def test_the_last_of_a_series_of_reviews_stands():
    first = marked(clusters("r1", [0, 1], [2]), review_of="a")
    second = marked(clusters("r2", [0], [1], [2]), review_of="r1")
    (result,) = aggregate([topic(3, clusters("a", [0, 1, 2]), first, second)])
    assert chains(result) == [[0], [1], [2]]


def test_reviews_of_each_other_are_refused():
    pair = marked(clusters("a", [0]), review_of="b"), marked(clusters("b", [0]), review_of="a")
    with pytest.raises(CrowdCorefError, match="topic 't': its annotations review each other"):
        aggregate([topic(1, *pair)])


def test_marked_decisions_are_trusted_by_the_method_that_can():
    crowd = [clusters(name, [0, 1]) for name in "abc"]
    reviewed = [topic(2, *crowd, marked(links("r", {1: "DN"}), crowdcoref_trusted=True))]
    assert chains(aggregate(reviewed)[0]) == [[0], [1]]
    assert chains(aggregate(reviewed, method="majority")[0]) == [[0, 1]]


def test_later_answers_to_questions_are_laid_over_a_persons_earlier_work():
    answers = replace(links("a", {1: "NR", 3: 0}), rejected=[span(4)])
    work = with_answers(clusters("a", [0, 1], [2, 3], [4]), answers)
    assert chains(aggregate([topic(5, work)], method="majority")[0]) == [[0, 3], [2]]
