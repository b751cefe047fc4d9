"""A method is a module and one catalogue entry. This module is one."""

from dataclasses import dataclass

import numpy as np
import spacy
from helpers import CROWD

from spacy_crowdcoref import read
from spacy_crowdcoref.aggregators import catalogue
from spacy_crowdcoref.aggregators.base import Aggregator, VoteWeights
from spacy_crowdcoref.aggregators.decisions import choose, distinct
from spacy_crowdcoref.aggregators.options import Options
from spacy_crowdcoref.pipeline.aggregator import register_methods


@dataclass(frozen=True, kw_only=True)
class MinorityOptions(Options):
    method = "crowdcoref.Minority.v1"

    confidence: float = 0.5


class Minority(Aggregator):
    def _fit(self, votes, context, seed):
        pass

    def predict(self, votes, context):
        candidates, chosen = distinct(votes.mention, votes.label, votes.target)
        counts = np.bincount(chosen)
        return choose(votes, candidates, -counts, np.full(len(counts), self.options.confidence))

    def vote_weights(self, votes, context):
        return VoteWeights(-np.ones(len(votes.mention)), "Every vote counts against its answer.")

    def _figures(self):
        return {}

    def to_arrays(self):
        return {}

    def from_arrays(self, arrays):
        pass


def test_one_entry_brings_a_method_to_every_command(run, tmp_path, monkeypatch):
    entry = catalogue.Method(MinorityOptions, f"{__name__}:Minority")
    monkeypatch.setattr(catalogue, "CATALOGUE", [*catalogue.CATALOGUE, entry])
    register_methods()  # as importing the component does
    method = ("--method", "minority", "--option", "confidence=0.25")
    model, chains, report = (tmp_path / name for name in ("model", "chains.jsonl", "report.html"))

    assert run("train", CROWD, "-o", model, *method)[0] == 0
    assert spacy.load(model).get_pipe("crowdcoref_aggregator").engine.method == "minority"
    assert run("aggregate", CROWD, "--model", model, "-o", chains)[0] == 0
    assert {link.confidence for topic in read(chains) for link in topic.links} == {0.25}
    status, figures, _ = run("report", CROWD, "-o", report, "--json", *method)
    assert (status, "minority" in figures) == (0, True)
    assert "Every vote counts against its answer." in report.read_text()
