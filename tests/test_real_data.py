"""Runs only where the public corpora lie beside the checkout; see docs/benchmarks.md."""

import pytest
from helpers import METHODS, ROOT, SHARED, python

from spacy_crowdcoref import aggregate, read

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the public corpora are not here")


def test_the_xml_reader_mpa_and_the_scorer_agree_with_their_references():
    assert "36 of 36" in python(ROOT / "benchmarks" / "parity.py", SHARED)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_decides_every_ezcoref_mention(method):
    results = aggregate(read(SHARED / "ezcoref" / "crowd.jsonl"), **METHODS[method])
    assert sum(len(topic.links) for topic in results) == 7377
