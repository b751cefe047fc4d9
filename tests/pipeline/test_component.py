import json
from dataclasses import replace

import numpy as np
import pytest
import spacy
from helpers import CROWD, GOLD, METHODS, QUICK, clusters, conll, crowds, topic
from hypothesis import given
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_crowdcoref import (
    Annotation,
    CrowdCorefError,
    Topic,
    aggregate,
    doc_to_topic,
    topic_to_doc,
)

NAME = "crowdcoref_aggregator"
AUTOENCODER = {"@misc": "crowdcoref.Autoencoder.v1", **QUICK}
every_method = pytest.mark.parametrize("method", METHODS)


def pipeline(**config):
    nlp = spacy.blank("xx")
    nlp.add_pipe(NAME, config=config)
    return nlp


def examples(nlp, **paths):
    return list(spacy.registry.readers.get("crowdcoref.Corpus.v1")(CROWD, **paths)(nlp))


def trained(method, **config):
    defaults = {"method": AUTOENCODER if method == "autoencoder" else method, "encoder": "none"}
    nlp = pipeline(**defaults | config)
    nlp.initialize(lambda: examples(nlp))
    return nlp


def results(nlp, topics, **settings):
    docs = nlp.pipe([topic_to_doc(topic, nlp) for topic in topics], **settings)
    return [replace(doc_to_topic(doc), annotations=()) for doc in docs]


def labelled_doc(nlp):
    doc = nlp.make_doc("Ann sings and she dances")
    doc._.crowd_annotations = [
        {"annotator": "a", "clusters": [[[0, 1], [3, 4]], [[4, 5]]]},
        Annotation("b", clusters=[[(0, 1), (3, 4)], [(4, 5)]]),
    ]
    return doc


@pytest.mark.parametrize("config", [{}, {"method": "mpa"}, {"method": "majority"}], ids=str)
def test_an_untrained_component_writes_the_documented_outputs(config):
    nlp = pipeline(**config)
    doc = nlp(labelled_doc(nlp))
    groups = {key: [span.text for span in spans] for key, spans in doc.spans.items()}
    assert groups == {
        "mentions": ["Ann", "she", "dances"],
        "coref_clusters_1": ["Ann", "she"],
        "coref_clusters_2": ["dances"],
    }
    assert (doc[3:4]._.crowd_label, doc[3:4]._.crowd_antecedents) == ("DO", [[0, 1]])
    assert 0.5 < doc[3:4]._.crowd_confidence <= 1


def test_an_untrained_autoencoder_says_how_to_train_it():
    nlp = pipeline(method="autoencoder", encoder="none")
    with pytest.raises(CrowdCorefError, match=r"has not been trained; call nlp\.initialize"):
        nlp(labelled_doc(nlp))


@every_method
def test_the_component_gives_what_aggregate_gives(method, crowd):
    nlp, expected = trained(method), aggregate(crowd, **METHODS[method])
    assert results(nlp, crowd) == expected
    assert nlp.get_pipe(NAME).reliability == expected.reliability


@every_method
def test_it_survives_disk_and_bytes_without_a_pickle(method, crowd, tmp_path):
    nlp = trained(method)
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path), from_bytes):
        assert results(loaded, crowd) == results(nlp, crowd)
        assert loaded.get_pipe(NAME).reliability == nlp.get_pipe(NAME).reliability
    assert sorted(f.name for f in (tmp_path / NAME).iterdir()) == [
        "model.json",
        "model.safetensors",
    ]


@pytest.mark.parametrize("method", ["entity", "autoencoder"])
def test_two_processes_give_the_same_result(method, crowd, tiny_encoder):
    nlp = trained(method, encoder=tiny_encoder)
    # Other text than in training, so that the children run the transformer too.
    topics = [replace(topic, tokens=topic.tokens[::-1]) for topic in crowd[:4]]
    forked = results(nlp, topics, n_process=2, batch_size=2)
    assert [t.clusters for t in forked] == [t.clusters for t in results(nlp, topics)]


def test_labels_and_results_survive_a_docbin(crowd):
    def stored(docs):
        data = DocBin(docs=docs, store_user_data=True).to_bytes()
        return list(DocBin().from_bytes(data).get_docs(nlp.vocab))

    nlp = trained("entity")
    docs = stored(nlp.pipe(stored(topic_to_doc(topic, nlp) for topic in crowd)))
    assert [replace(doc_to_topic(doc), annotations=()) for doc in docs] == results(nlp, crowd)


@given(crowds())
def test_a_second_run_changes_nothing(topics):
    component = UNTRAINED.get_pipe(NAME)
    for made in topics:
        doc = topic_to_doc(made, UNTRAINED)
        assert doc_to_topic(doc) == made
        first = doc_to_topic(component(doc))
        assert doc_to_topic(component(doc)) == first


UNTRAINED = pipeline()


def test_new_labels_replace_the_old_result_and_leave_other_spans_alone():
    nlp = pipeline(span_cluster_prefix="crowd")
    doc = labelled_doc(nlp)
    doc.spans["coref_clusters_1"] = doc.spans["crowd_notes"] = [doc[1:2]]
    nlp(doc)
    doc._.crowd_annotations = [{"annotator": "a", "clusters": [[[0, 1]]]}]
    nlp(doc)
    assert sorted(doc.spans) == ["coref_clusters_1", "crowd_1", "crowd_notes", "mentions"]
    assert doc[3:4]._.crowd_label is None


def test_gold_goes_to_a_doc_and_back(gold):
    odd = replace(
        gold[0], meta={"list": [[1], 2**70]}, extra={"k": 1}, mentions=gold[0].clusters[0]
    )
    for made in [*gold, Topic("empty", [], clusters=(), links=()), replace(odd, links=None)]:
        assert doc_to_topic(topic_to_doc(made)) == made
    assert topic_to_doc(gold[0]).text.startswith("The last ferry left the island at six, and")


@pytest.mark.filterwarnings("ignore:the model knows none")
@pytest.mark.parametrize("method", ["entity", "autoencoder", "mpa"])
def test_unseen_annotators_share_pooled_parameters(method, crowd, gold):
    def renamed(prefix):
        return [
            replace(
                t, annotations=[replace(a, annotator=prefix + a.annotator) for a in t.annotations]
            )
            for t in crowd
        ]

    nlp = trained(method)
    strangers = results(nlp, renamed("x"))
    assert strangers == results(nlp, renamed("y")) != results(nlp, crowd)
    assert conll(gold, strangers) > 0.6


def test_trusted_annotators_come_from_the_config():
    made = topic(2, clusters("a", [0, 1]), clusters("b", [0, 1]), clusters("7", [0], [1]))
    assert len(results(pipeline(trusted=[7]), [made])[0].clusters) == 2


def test_changed_tokens_are_refused():
    nlp = pipeline()
    for doc in (labelled_doc(nlp), topic_to_doc(topic(3, clusters("a", [0, 2])), nlp)):
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[0:2])
        with pytest.raises(CrowdCorefError, match="tokens changed after its crowd labels were set"):
            nlp(doc)


def test_a_doc_that_lost_its_labels_is_left_alone_with_a_warning():
    nlp = pipeline()
    (doc,) = DocBin().from_bytes(DocBin(docs=[labelled_doc(nlp)]).to_bytes()).get_docs(nlp.vocab)
    with pytest.warns(UserWarning, match="sees no crowd labels.*store_user_data=True"):
        assert not nlp(doc).spans


def test_the_reader_keeps_gold_off_the_predicted_side(crowd, gold):
    for example, task, key in zip(examples(UNTRAINED, gold=GOLD), crowd, gold, strict=True):
        assert doc_to_topic(example.predicted) == task
        assert doc_to_topic(example.reference).clusters == key.clusters


def test_evaluate_gives_the_scorers_figures(crowd, gold):
    nlp = trained("mpa", scorer={"@scorers": "crowdcoref.Scorer.v1", "singletons": "drop"})
    scores = nlp.evaluate(examples(nlp, gold=GOLD))
    assert scores["crowd_conll"] == pytest.approx(conll(gold, aggregate(crowd, method="mpa")))
    assert 0 < scores["crowd_lea_f"] < scores["crowd_muc_f"] < 1


def test_with_the_stock_reader_nothing_is_learned_or_scored_and_it_says_so(gold):
    nlp = pipeline()
    stock = [Example(Doc(nlp.vocab, list(gold[0].tokens)), topic_to_doc(gold[0], nlp))]
    with pytest.warns(UserWarning, match="stays untrained"):
        nlp.initialize(lambda: stock)
    with pytest.warns(UserWarning, match="nothing was scored|sees no crowd labels") as seen:
        assert nlp.evaluate(stock)["crowd_conll"] is None
    assert any("`spacy evaluate`" in str(warning.message) for warning in seen)


def test_token_vectors_come_from_the_docs_tensor(crowd, tmp_path):
    random = np.random.default_rng(0)
    vectors = {t.id: random.normal(size=(len(t.tokens), 4)).astype("f") for t in crowd}
    np.savez(tmp_path / "v.npz", **vectors)
    nlp = pipeline(method=AUTOENCODER, encoder="vectors")
    corpus = examples(nlp, vectors=tmp_path / "v.npz")
    nlp.initialize(lambda: corpus)
    expected = aggregate(crowd, method="autoencoder", options=QUICK, vectors=vectors)
    assert [doc_to_topic(nlp(e.predicted)).clusters for e in corpus] == [
        t.clusters for t in expected
    ]
    doc = topic_to_doc(crowd[0], nlp)
    with pytest.raises(CrowdCorefError, match=r"set doc\.tensor"):
        nlp(doc)
    doc.tensor = np.ones((len(doc), 9), dtype="f")
    with pytest.raises(CrowdCorefError, match="width 4 and received width 9"):
        nlp(doc)


def test_a_damaged_or_later_or_mismatched_model_is_refused(tmp_path):
    trained("mpa").to_disk(tmp_path)
    with pytest.raises(
        CrowdCorefError, match="trained with method mpa, and the config names entity"
    ):
        spacy.load(tmp_path, config={f"components.{NAME}.method": "entity"})
    path = tmp_path / NAME / "model.json"
    description = json.loads(path.read_text())
    path.write_text(json.dumps(description | {"format_version": 2}))
    with pytest.raises(CrowdCorefError, match="later release"):
        spacy.load(tmp_path)
    path.write_text(json.dumps(description))
    (tmp_path / NAME / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(CrowdCorefError, match="missing or damaged"):
        spacy.load(tmp_path)
