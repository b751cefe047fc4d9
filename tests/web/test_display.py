"""Chains as HTML in a notebook, and the pieces that the report shares with it."""

from dataclasses import replace
from xml.etree.ElementTree import fromstring

from helpers import SPANS, span
from hypothesis import given
from hypothesis import strategies as st

from spacy_crowdcoref import Link, Topic, aggregate
from spacy_crowdcoref.web.display import CLOSE, pieces

MARKUP = '<img src="x" onerror="alert(1)">&amp;</p>'


def marked(record):
    return [
        "".join(mention.itertext()) for mention in fromstring(record._repr_html_()).iter("span")
    ]


@given(st.sets(SPANS, max_size=8), st.integers(0, 4), st.integers(5, 11))
def test_pieces_nest_and_give_each_span_its_own_tokens(spans, start, end):
    text = Topic("t", list("abcdefghijk"))
    spans = dict(enumerate(sorted(spans)))
    stack, covered, whole = [], dict.fromkeys(spans, ""), ""
    for piece in pieces(text, spans, start, end):
        if isinstance(piece, str):
            whole += piece
            covered.update({key: covered[key] + piece.replace(" ", "") for key in stack})
        elif piece == CLOSE:
            stack.pop()
        else:
            stack.append(piece)
    assert not stack
    assert whole.split() == list(text.tokens[start:end])
    assert covered == {
        key: "".join(text.tokens[max(first, start) : min(last, end)])
        for key, (first, last) in spans.items()
    }


def test_chains_classes_and_doubt_are_told_without_colour():
    links = [
        Link(span(0), "DN", confidence=1),
        Link(span(2), "NR", confidence=0.9),
        Link((4, 6), "DN", confidence=0.9),
        Link(span(4), "DO", [span(0)], confidence=0.4),
    ]
    result = Topic("t", ["Ann", "says", "it", "soaks", "her", "cat"], links=links)
    assert marked(result) == ["Ann1", "itNR", "her1? cat", "her1?"]


def test_markup_stays_text():
    documents = [{"id": MARKUP, "start": 0}]
    result = Topic(MARKUP, [MARKUP, "x"], documents=documents, clusters=[[span(0), span(1)]])
    root = fromstring(result._repr_html_())
    assert "".join(root.itertext()).count(MARKUP) == 3
    assert not list(root.iter("img"))


def test_a_result_shows_its_first_topics_and_a_task_has_no_html(crowd):
    results = aggregate(crowd)
    assert marked(results)[: len(marked(results[0]))] == marked(results[0]) != []
    assert f"{len(crowd) - 5} more topics" in results._repr_html_()
    assert crowd[0]._repr_html_() is None
    long = replace(results[0], tokens=["a"] * 2500, spaces=None)
    assert "500 more tokens" in long._repr_html_()
