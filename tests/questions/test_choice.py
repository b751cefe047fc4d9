from dataclasses import replace

from helpers import span, topic

from spacy_crowdcoref import Link
from spacy_crowdcoref.data.confidence import ALTERNATIVES
from spacy_crowdcoref.questions.choice import choose_questions


def result(id, *answers, words=0):
    """An answer is an antecedent or None, with a confidence and perhaps a rival antecedent."""

    def link(mention, antecedent, confidence=1.0, rival=None):
        extra = None
        if rival is not None:
            other = {"label": "DO", "antecedents": [span(rival)], "probability": 1 - confidence}
            extra = {ALTERNATIVES: [other]}
        label, antecedents = ("DN", []) if antecedent is None else ("DO", [span(antecedent)])
        return Link(span(mention), label, antecedents, confidence=confidence, extra=extra)

    made = topic(len(answers), id=id, links=[link(m, *answer) for m, answer in enumerate(answers)])
    return replace(made, tokens=made.tokens + ("w",) * words)


def test_a_doubt_between_two_long_chains_beats_a_greater_one_on_a_lone_mention():
    first = [(None,), *((mention,) for mention in range(5))]
    second = [(None, 0.6, 5), *((mention,) for mention in range(6, 11))]
    made = result("t", *first, *second, (None, 0.5, 5))
    assert choose_questions([made], labels=1) == {"t": [span(6)]}
    assert choose_questions([made], labels=2) == {"t": [span(6), span(12)]}


def test_questions_go_where_reading_is_shared():
    scattered = [result(f"lone-{n}", (None, 0.55), words=300) for n in range(3)]
    dense = result("dense", *[(None, 0.6)] * 3, words=300)
    assert choose_questions([*scattered, dense], labels=3) == {"dense": [*map(span, range(3))]}


def test_nothing_is_asked_that_is_sure_enough_or_past_the_budget():
    made = result("t", (None, 1.0), (0, 0.9), (1, 0.4), (2, 0.5))
    assert choose_questions([made]) == {"t": [span(2), span(3)]}
    assert choose_questions([made], below=1) == {"t": [span(1), span(2), span(3)]}
    assert choose_questions([made], labels=0) == choose_questions([made], labels=-1) == {}
