import numpy as np
import pytest
from helpers import decision, links, topic
from scipy.special import digamma, expit

from spacy_crowdcoref import aggregate
from spacy_crowdcoref.aggregators.mpa.method import Ballots, Betas
from spacy_crowdcoref.aggregators.votes import collect


@pytest.mark.parametrize(
    ("answers", "expected", "share"),
    [
        ([0, 0, 1, "DN"], ("DO", [0]), 0.5),
        ([0, 1, "DN", "DN"], ("DN", []), 0.5),
        ([0, "DN"], ("DO", [0]), 0.5),
        ([0, 1], ("DO", [1]), 0.5),
        (["NR", "PR", "DN"], ("DN", []), 0.3333),
    ],
)
def test_majority_breaks_ties_towards_a_link_and_then_the_nearest(answers, expected, share):
    sheets = [links(f"w{n}", {2: answer}) for n, answer in enumerate(answers)]
    (result,) = aggregate([topic(3, *sheets)], method="majority")
    assert decision(result, 2) == expected
    assert result.links[2].confidence == share


def test_one_mpa_step_equals_the_equations_written_out(crowd):
    votes = collect(crowd[:2])
    count = len(votes.annotators)
    ballots = Ballots(votes, np.arange(count), count + 1)
    random = np.random.default_rng(0)
    betas = Betas(*(random.uniform(1, 9, shape) for shape in [(4, 2), *[(count + 1, 4, 2)] * 2]))

    def expected_log(beta, success):
        return digamma(beta[0 if success else 1]) - digamma(beta.sum())

    log_odds = []
    sensitivity, specificity = np.ones((2, count, 4, 2))
    candidates = ballots.candidates
    for mention, label, target in zip(
        candidates.mention, candidates.label, candidates.target, strict=True
    ):
        said = [
            (votes.annotator[v], (votes.label[v], votes.target[v]) == (label, target))
            for v in np.flatnonzero(votes.mention == mention)
        ]
        odds = expected_log(betas.truth[label], True) - expected_log(betas.truth[label], False)
        for annotator, yes in said:
            odds += expected_log(betas.sensitivity[annotator, label], yes)
            odds -= expected_log(betas.specificity[annotator, label], not yes)
        log_odds.append(odds)
        for annotator, yes in said:
            sensitivity[annotator, label, 0 if yes else 1] += expit(odds)
            specificity[annotator, label, 1 if yes else 0] += expit(-odds)

    assert ballots.log_odds(betas) == pytest.approx(np.array(log_odds))
    updated = ballots.update(expit(np.array(log_odds)))
    assert updated.sensitivity[:-1] == pytest.approx(sensitivity)
    assert updated.specificity[:-1] == pytest.approx(specificity)
    assert updated.sensitivity[-1] - 1 == pytest.approx((sensitivity - 1).sum(axis=0))
