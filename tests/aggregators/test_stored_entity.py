"""Stored models of version 2, with a reading and with copies or a spammer, give what they gave."""

import pytest
from helpers import ROOT

from spacy_crowdcoref import read
from spacy_crowdcoref.aggregators import storage
from spacy_crowdcoref.aggregators.results import Results
from spacy_crowdcoref.aggregators.votes import collect
from spacy_crowdcoref.data.confidence import alternatives_of

STORED = ROOT / "tests" / "stored" / "2"


@pytest.mark.parametrize(("name", "copies"), [("entity", [["x", "y"]]), ("entity-careless", [])])
def test_a_stored_model_gives_its_results(name, copies):
    folder = STORED / name
    model = storage.load({path.name: path.read_bytes() for path in folder.iterdir()})
    assert (model.name, model.copies()) == ("crowdcoref.Entity.v2", copies)
    topics = read(folder / "records.jsonl")
    votes = collect(topics)
    results = map(Results(votes, model.predict(votes, None)).of, topics, range(len(topics)))
    for result, expected in zip(results, read(folder / "results.jsonl"), strict=True):
        assert result.clusters == expected.clusters
        for link, old in zip(result.links, expected.links, strict=True):
            assert link.confidence == pytest.approx(old.confidence, abs=2e-4)
            assert [own[:2] for own in alternatives_of(link)] == [
                o[:2] for o in alternatives_of(old)
            ]
