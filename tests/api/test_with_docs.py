import pytest
import spacy
from spacy.tokens import DocBin

from spacy_crowdcoref import (
    CrowdCorefError,
    Topic,
    aggregate,
    doc_to_topic,
    read,
    render_chains,
    score,
    topic_to_doc,
    write,
)


def test_aggregate_score_and_write_take_docs(crowd, gold, tmp_path):
    results = aggregate(map(topic_to_doc, crowd))
    assert results == aggregate(crowd)
    assert score(map(topic_to_doc, gold), map(topic_to_doc, results)) == score(gold, results)
    write(map(topic_to_doc, results), tmp_path / "chains.jsonl")
    assert read(tmp_path / "chains.jsonl") == results
    with pytest.raises(CrowdCorefError, match="not one Doc"):
        aggregate(topic_to_doc(crowd[0]))


def test_a_docs_own_consensus_is_not_its_gold(crowd, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("crowdcoref_aggregator")
    docs = nlp.pipe(topic_to_doc(topic, nlp) for topic in crowd)
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "done.spacy")
    reader = spacy.registry.readers.get("crowdcoref.Corpus.v1")(tmp_path / "done.spacy")
    with pytest.warns(UserWarning, match="own consensus, and are not used as gold"):
        assert nlp.evaluate(list(reader(nlp)))["crowd_conll"] is None


def test_a_consensus_beside_gold_lends_it_no_links(crowd, gold):
    nlp = spacy.blank("xx")
    nlp.add_pipe("crowdcoref_aggregator", config={"span_cluster_prefix": "crowd"})
    doc = topic_to_doc(gold[0], nlp)
    doc._.crowd_annotations = crowd[0].annotations
    nlp(doc)
    assert (doc_to_topic(doc).clusters, doc_to_topic(doc).links) == (gold[0].clusters, None)
    assert doc_to_topic(doc, span_cluster_prefix="crowd").links[0].confidence is not None


def test_displacy_shows_chains_and_keeps_markup_as_text():
    made = Topic("<i>", ["<b>", "met", "Bo", "it"], clusters=[[(0, 1), (3, 4)], [(2, 3)]])
    html = render_chains(made, jupyter=False)
    assert html == render_chains(topic_to_doc(made), jupyter=False)
    assert ("&lt;b&gt;" in html, "<b>" in html, "<i>" in html) == (True, False, False)
    assert "hsl(137.5" in html
    assert "hsl(275" not in html
    assert "hsl(275" in render_chains(made, singletons=True, jupyter=False)
