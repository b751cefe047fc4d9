"""An encoder's precision and device, and resuming from its cache."""

import json
import shutil

import numpy as np
import pytest
import spacy
import torch
from helpers import CROWD
from scipy.linalg import hadamard
from spacy.training import Example

from spacy_crowdcoref import CrowdCorefError, aggregate, doc_to_topic, topic_to_doc
from spacy_crowdcoref.aggregators.votes import collect
from spacy_crowdcoref.embeddings import int8, transformer
from spacy_crowdcoref.embeddings.encoder import Encoder, default_precision

NAME = "crowdcoref_aggregator"


@pytest.fixture
def linear_and_inputs():
    torch.manual_seed(0)
    inputs = torch.randn(2, 20, 64)
    inputs[..., 5] *= 50
    inputs[0, 0] = 0
    return torch.nn.Linear(64, 24).requires_grad_(False), inputs


def test_int8_keeps_small_channels_beside_an_outlier(linear_and_inputs, monkeypatch):
    linear, inputs = linear_and_inputs
    linear.weight[:, 5] = 0

    def error():
        return (int8.Int8Linear(linear)(inputs) - linear(inputs)).norm() / linear(inputs).norm()

    mixed = error()
    monkeypatch.setattr(int8, "_MIXED_CHANNELS", 1)
    assert 0 < mixed < min(0.06, 0.6 * error())


def test_int8_stays_as_models_were_trained_with_it(linear_and_inputs):
    linear, inputs = linear_and_inputs

    def coarse(rows):
        mixed = rows.double().numpy() @ np.kron(np.eye(2), hadamard(32) / 32**0.5)
        step = np.abs(mixed).max(axis=1, keepdims=True) / 127
        return np.round(mixed / step) * step

    expected = coarse(inputs[1]) @ coarse(linear.weight).T + linear.bias.numpy()
    np.testing.assert_allclose(int8.Int8Linear(linear)(inputs[1]), expected, atol=1e-4)


def test_int8_is_the_same_without_an_integer_kernel(linear_and_inputs, monkeypatch):
    linear, inputs = linear_and_inputs
    outputs = []
    for has_kernel in (True, False):
        monkeypatch.setattr(int8, "is_fast", lambda _, answer=has_kernel: answer)
        outputs.append(int8.Int8Linear(linear)(inputs))
        assert default_precision("cpu") == ("int8" if has_kernel else "full")
    assert torch.equal(*outputs)


def test_a_gpu_defaults_to_full_precision():
    assert default_precision("cuda:1") == "full"


def test_each_precision_has_its_own_cache_entry(crowd, tiny_encoder, cache):
    (text,) = collect(crowd[:1]).texts
    full, coarse = (Encoder(tiny_encoder, name).embed(text) for name in ("full", "int8"))
    assert 0 < np.linalg.norm(full - coarse) / np.linalg.norm(full) < 0.2
    assert len(list(cache.rglob("*.npy"))) == 2


def test_batching_leaves_the_vectors_as_they_are(crowd, tiny_encoder, monkeypatch):
    (text,) = collect(crowd[:1]).texts
    embed = transformer.Transformer(tiny_encoder, in_int8=False, device="cpu")
    batched = embed(text)
    monkeypatch.setattr(transformer, "_PIECES_PER_CPU_BATCH", 1)
    np.testing.assert_allclose(embed(text), batched, atol=1e-4)


def test_an_interrupted_run_resumes(run, crowd, tiny_encoder, cache, tmp_path, monkeypatch):
    embedded, embed = [], transformer.Transformer.__call__

    def interrupted_once(self, text):
        embedded.append(text.id)
        if len(embedded) == 5:
            raise KeyboardInterrupt
        return embed(self, text)

    monkeypatch.setattr(transformer.Transformer, "__call__", interrupted_once)
    command = ["aggregate", CROWD, "--encoder", tiny_encoder, "--output"]
    assert run(*command, tmp_path / "resumed.jsonl")[0] == 130
    assert run(*command, tmp_path / "resumed.jsonl")[0] == 0
    ids = sorted(topic.id for topic in crowd)
    assert embedded == ids[:5] + ids[4:]
    shutil.rmtree(cache)
    assert run(*command, tmp_path / "whole.jsonl")[0] == 0
    assert (tmp_path / "resumed.jsonl").read_text() == (tmp_path / "whole.jsonl").read_text()


def test_a_model_keeps_its_precision(run, crowd, tiny_encoder, tmp_path, monkeypatch):
    expected = {p: aggregate(crowd, encoder=tiny_encoder, precision=p) for p in ("full", "int8")}
    assert expected["full"] != expected["int8"]
    for precision, results in expected.items():
        model = tmp_path / precision
        flags = ["--encoder", tiny_encoder, "--precision", precision, "--device", "cpu"]
        assert run("train", CROWD, *flags, "--output", model)[0] == 0
        # On a machine whose default is the other.
        with monkeypatch.context() as patch:
            patch.setattr(int8, "is_fast", lambda _, fast=precision == "full": fast)
            assert aggregate(crowd, model=model) == results

    # As the first release stored it.
    (tmp_path / "full" / NAME / "encoder.json").unlink()
    config = tmp_path / "full" / "config.cfg"
    config.write_text(config.read_text().replace("precision = null\n", ""))
    monkeypatch.setattr(int8, "is_fast", lambda _: True)
    assert aggregate(crowd, model=tmp_path / "full") == expected["full"]

    for content, message in [({"precision": "int4"}, "later release"), ([], "is damaged")]:
        (tmp_path / "int8" / NAME / "encoder.json").write_text(json.dumps(content))
        with pytest.raises(CrowdCorefError, match=message):
            aggregate(crowd, model=tmp_path / "int8")


@pytest.mark.parametrize(("method", "precision"), [("autoencoder", "int8"), ("entity", "full")])
def test_the_component_records_its_default(crowd, tiny_encoder, monkeypatch, method, precision):
    monkeypatch.setattr(int8, "is_fast", lambda _: True)
    nlp = spacy.blank("xx")
    nlp.add_pipe(NAME, config={"method": method, "encoder": tiny_encoder, "device": "cpu"})
    docs = [topic_to_doc(topic, nlp) for topic in crowd]
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    saved = nlp.to_bytes()
    monkeypatch.setattr(int8, "is_fast", lambda _: False)
    loaded = spacy.util.load_model_from_config(nlp.config).from_bytes(saved)
    expected = aggregate(crowd, method=method, encoder=tiny_encoder, precision=precision)
    assert [doc_to_topic(doc).links for doc in loaded.pipe(docs)] == [t.links for t in expected]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "gpu"}, "unknown device 'gpu'"),
        ({"device": "cuda:99"}, "device 'cuda:99' is not available"),
        ({"precision": "half"}, "unknown precision 'half'"),
        ({"device": "cpu", "encoder": "none"}, "none is used"),
    ],
)
def test_bad_settings_are_refused(crowd, tiny_encoder, settings, message):
    with pytest.raises(CrowdCorefError, match=message):
        aggregate(crowd, **{"encoder": tiny_encoder} | settings)
