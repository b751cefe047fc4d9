import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import QUICK
from transformers import AutoModel, AutoTokenizer

from spacy_crowdcoref import CrowdCorefError, aggregate
from spacy_crowdcoref.aggregators.votes import Text
from spacy_crowdcoref.embeddings import encoder
from spacy_crowdcoref.embeddings.encoder import Encoder
from spacy_crowdcoref.embeddings.pooling import mention_vectors


def text(tokens, mentions=(), documents=(0,)):
    return Text("t", tuple(tokens), None, (), documents, mentions)


def test_a_token_is_the_mean_of_its_pieces_over_the_last_four_layers(tiny_encoder):
    inputs = AutoTokenizer.from_pretrained(tiny_encoder)("an ox", return_tensors="pt")
    with torch.no_grad():
        output = AutoModel.from_pretrained(tiny_encoder)(**inputs, output_hidden_states=True)
    pieces = torch.cat(output.hidden_states[-4:]).mean(dim=0).numpy()
    vectors = Encoder(tiny_encoder).embed(text(["an", "\n", "ox"]))
    expected = [pieces[1:3].mean(axis=0), np.zeros(8), pieces[3:5].mean(axis=0)]
    np.testing.assert_allclose(vectors, expected, atol=1e-5)


def test_no_token_of_a_long_text_is_cut_off(tiny_encoder):
    vectors = Encoder(tiny_encoder).embed(text(["abc"] * 300 + ["x" * 90]))
    assert vectors.shape == (301, 8)
    assert vectors.any(axis=1).all()


def test_documents_of_a_topic_are_embedded_apart(tiny_encoder):
    embed = Encoder(tiny_encoder).embed
    both = embed(text(["a", "b", "cde", "f"], documents=(0, 2)))
    np.testing.assert_allclose(both[:2], embed(text(["a", "b"])), atol=1e-5)


def test_the_cache_is_by_text_and_encoder(tiny_encoder, cache, tmp_path, monkeypatch):
    loads = []
    load = encoder._load_transformer
    monkeypatch.setattr(encoder, "_load_transformer", lambda *a: loads.append(a) or load(*a))
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")

    def computed(tokens):
        before = len(loads)
        Encoder(str(folder)).embed(text(tokens))
        return len(loads) > before

    assert [computed("ab"), computed("ab"), computed("ac")] == [True, False, True]
    for entry in cache.rglob("*.npy"):
        entry.write_bytes(entry.read_bytes()[:-9])
    assert [computed("ab"), computed("ab")] == [True, False]
    (folder / "model.safetensors").touch()
    assert computed("ab")


def test_a_mention_is_the_mean_of_its_tokens_and_its_window_stays_in_its_document():
    vectors = np.array([[1.0], [2], [0], [4], [8], [16]])
    texts = [text("abcdef", [(1, 4), (4, 5)], documents=(0, 4))]
    assert mention_vectors(texts, lambda _: vectors, 0).tolist() == [[3], [8]]
    assert mention_vectors(texts, lambda _: vectors, 3).tolist() == [[3, 1], [8, 16]]


@pytest.mark.parametrize(("method", "options"), [("autoencoder", QUICK), ("entity", {})])
def test_supplied_vectors_stand_in_for_an_encoder(crowd, tiny_encoder, tmp_path, method, options):
    embed = Encoder(tiny_encoder).embed
    topics = [replace(topic, spaces=None) for topic in crowd[:3]]
    np.savez(tmp_path / "v.npz", **{topic.id: embed(text(topic.tokens)) for topic in topics})
    supplied, encoded, without = (
        aggregate(topics, method=method, options=options, **context)
        for context in (
            {"vectors": tmp_path / "v.npz"},
            {"encoder": tiny_encoder, "precision": "full"},
            {"encoder": "none"},
        )
    )
    assert supplied == encoded != without


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (lambda size: {}, "no array for topic 'ferry'"),
        (lambda size: {"ferry": np.ones((3, 2))}, r"topic 'ferry': .*received shape \(3, 2\)"),
        (lambda size: {"ferry": np.full((size, 2), np.nan)}, "NaN"),
        (lambda size: __file__, "expected one array per topic id"),
        (lambda size: "absent.npz", "absent.npz: no such file"),
    ],
)
def test_bad_vectors_are_refused(crowd, vectors, message):
    with pytest.raises(CrowdCorefError, match=message):
        aggregate(crowd[:1], vectors=vectors(len(crowd[0].tokens)))


def test_an_encoder_that_cannot_be_loaded_is_named(crowd, tmp_path):
    with pytest.raises(CrowdCorefError, match=r"encoder .* cannot be loaded .*or 'none'"):
        aggregate(crowd, method="autoencoder", encoder=tmp_path)
