import numpy as np
import pytest
import torch
from helpers import QUICK, conll, links, topic
from torch.nn.functional import softplus

from spacy_crowdcoref import CrowdCorefError, aggregate
from spacy_crowdcoref.aggregators.answers import DN, DO
from spacy_crowdcoref.aggregators.autoencoder import pieces, training
from spacy_crowdcoref.aggregators.autoencoder.method import infer_chains
from spacy_crowdcoref.aggregators.autoencoder.network import Batch, Network
from spacy_crowdcoref.aggregators.autoencoder.options import AutoencoderOptions
from spacy_crowdcoref.aggregators.autoencoder.training import lower_bound
from spacy_crowdcoref.aggregators.autoencoder.wrapper import wrap
from spacy_crowdcoref.aggregators.catalogue import configure, create
from spacy_crowdcoref.aggregators.votes import collect

MENTIONS, ANNOTATORS, WIDTH = 3, 2, 5


def random_network(**options):
    torch.manual_seed(0)
    network = Network(ANNOTATORS, WIDTH, AutoencoderOptions(**options))
    for weights in network.parameters():
        weights.data.normal_()
    votes = torch.tensor([[0, 0, 1, 2, 2], [0, 1, 1, 0, 1], [0, 1, 3, 2, 2]])
    return network, Batch(torch.randn(MENTIONS, WIDTH), *votes)


@pytest.fixture(scope="module")
def vectors(crowd):
    random = np.random.default_rng(0)
    return {topic.id: random.normal(size=(len(topic.tokens), 6)) for topic in crowd}


@pytest.mark.parametrize("reliability", ["category", "overall", "instance"])
def test_the_sparse_network_equals_the_papers_dense_equations(reliability):
    network, batch = random_network(reliability=reliability, weight_reconstruction=True)
    x, labels = batch.context, torch.zeros(MENTIONS, ANNOTATORS, 4)
    labels[batch.mention, batch.annotator, batch.label] = 1

    w_f = torch.cat([network.complexity_context, network.complexity_labels()[:-1].flatten()])
    d = softplus(torch.cat([x, labels.flatten(1)], 1) @ w_f + network.complexity_bias)  # Eq. 1
    r = torch.ones(MENTIONS, ANNOTATORS)
    if reliability == "overall":
        r = r * network.overall()[:-1].sigmoid()  # Eq. 2
    if reliability == "instance":
        r = (x @ network.instance()[:-1].T + network.overall()[:-1]).sigmoid()  # Eq. 3
    w_e = torch.cat([network.encoder_labels()[:-1].flatten(0, 1), network.encoder_context])
    inputs = torch.cat([(r[..., None] * labels).flatten(1), x], 1)  # Eq. 4 to 6
    posterior = (d[:, None] * (inputs @ w_e + network.encoder_bias)).softmax(1)  # Eq. 7
    w_d = network.decoder_labels()[:-1].transpose(0, 1)
    rebuilt = (d[:, None, None, None] * w_d).softmax(-1) * r[:, None, :, None]  # Eq. 8 to 10
    likelihood = (labels[:, None] * rebuilt.log()).sum((2, 3))  # Eq. 12
    prior = torch.tensor([0.4, 0.3, 0.2, 0.1])
    bound = (posterior * (likelihood - 0.3 * (posterior / prior).log())).sum()  # Eq. 11

    encoded = network.encode(batch)
    torch.testing.assert_close(encoded.log_posterior().exp(), posterior)
    torch.testing.assert_close(network.decode(batch, encoded), likelihood)
    ours = lower_bound(encoded.log_posterior(), network.decode(batch, encoded), prior.log(), 0.3)
    torch.testing.assert_close(ours, bound)


@pytest.mark.parametrize(
    "option",
    [
        *[{"reliability": "overall"}, {"reliability": "category"}, {"complexity": False}],
        *[{"pretrain": False}, {"reconstruct_context": True}, {"layers": 2}, {"context_window": 3}],
        *[{"decoder_start": "random"}, {"weight_reconstruction": True}, {"expectation": "sample"}],
        *[{"standardize": False}, {"share_weights": False}, {"vote_weight": "raw"}],
        *[{"kl_weight": 0.0001}, {"prior_smoothing": 0}, {"l1_weight": 5}, {"l2_weight": 50}],
    ],
    ids=str,
)
def test_each_option_runs_and_has_an_effect(crowd, vectors, option):
    def fit(options):
        return aggregate(crowd, method="autoencoder", vectors=vectors, options=QUICK | options)

    assert fit(option) != fit({})


def test_the_default_fit_beats_the_majority_on_a_simulated_crowd(crowd, gold):
    results = aggregate(crowd, method="autoencoder", encoder="none")
    assert conll(gold, results) > conll(gold, aggregate(crowd, method="majority")) + 0.05


@pytest.mark.parametrize("width", [0, 3])
def test_training_in_pieces_is_training_on_the_whole_batch(crowd, monkeypatch, width):
    votes = collect(crowd)
    context = np.random.default_rng(0).normal(size=(votes.mention_count, width))

    def fit(pieces_of):
        made = []
        monkeypatch.setattr(
            training, "pieces_of", lambda *a, **k: made.extend(pieces_of(*a, **k)) or made
        )
        autoencoder = create(configure("autoencoder", QUICK))
        autoencoder.fit(votes, context, 0)
        return autoencoder, made

    whole, _ = fit(lambda batch, targets, merge: [(batch, targets, torch.ones(len(targets)))])
    monkeypatch.setattr(pieces, "_VOTES_PER_PIECE", 100)
    divided, made = fit(pieces.pieces_of)
    assert len(made) > 1
    assert (sum(len(piece.copies) for piece in made) < votes.mention_count) == (width == 0)
    assert divided.record["class_counts"].tolist() == whole.record["class_counts"].tolist()
    ours, expected = (model.predict(votes, context).confidence for model in (divided, whole))
    assert ours == pytest.approx(expected, abs=1e-3)


def test_the_seed_decides_the_result(crowd, vectors):
    first, again, other = (
        aggregate(crowd, method="autoencoder", vectors=vectors, options=QUICK, seed=seed)
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_training_stops_when_the_objective_does(crowd):
    def epochs(**options):
        autoencoder = create(configure("autoencoder", QUICK | options))
        autoencoder.fit(collect(crowd), None, 0)
        return len(autoencoder.record["class_counts"])

    assert epochs(patience=3) == 20
    assert epochs(patience=3, learning_rate=1e-12) == 4


def test_a_diverging_fit_says_what_to_do(crowd):
    with pytest.raises(CrowdCorefError, match="lower the option learning_rate"):
        aggregate(crowd, method="autoencoder", encoder="none", options={"learning_rate": 1e30})


def test_chains_are_voted_by_weight_among_do_and_pr_votes():
    answers = [0, ("PR", 0), 1, "DN"]
    votes = collect([topic(3, *(links(f"w{n}", {2: a}) for n, a in enumerate(answers)))])
    classes, posterior = np.array([DN, DN, DO]), np.full((3, 4), 0.25)

    def antecedent(weights):
        by_vote = np.array([weights[int(votes.annotators[a][1])] for a in votes.annotator], float)
        return infer_chains(votes, classes, posterior, by_vote).target[2]

    assert antecedent([1, 1, 1.5, 9]) == 0
    assert antecedent([1, 1, 2.5, 9]) == 1
    assert antecedent([1, 1, 2, 9]) == 1


@pytest.mark.parametrize("answer", ["PR", ("PR", 2)])
def test_a_do_mention_with_no_vote_for_an_earlier_antecedent_becomes_dn(answer):
    votes = collect([topic(3, links("a", {1: "DN"}), links("b", {1: answer}))])
    decisions = infer_chains(votes, np.array([DN, DO, DN]), np.full((3, 4), 0.25), np.ones(2))
    assert (decisions.label[1], decisions.confidence[1]) == (DN, 0)


def test_the_thinc_model_backpropagates_and_reloads_at_another_shape():
    network, batch = random_network()
    model, inputs = wrap(network), tuple(tensor.numpy() for tensor in batch)
    outputs, backprop = model.begin_update(inputs)
    backprop(tuple(np.ones_like(output) for output in outputs))
    assert network.encoder_context.grad.abs().sum() > 0
    loaded = wrap(Network(0, 0, AutoencoderOptions(layers=2))).from_bytes(model.to_bytes())
    np.testing.assert_array_equal(loaded.predict(inputs)[0], model.predict(inputs)[0])
