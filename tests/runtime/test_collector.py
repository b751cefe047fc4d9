import gc

import pytest

from spacy_crowdcoref import CrowdCorefError, read
from spacy_crowdcoref.runtime.collector import patient_collector


@pytest.fixture(autouse=True)
def own_threshold():
    usual = gc.get_threshold()
    gc.set_threshold(123, 4, 5)
    yield
    gc.set_threshold(*usual)


def test_a_failed_call_leaves_the_collector_as_it_was(tmp_path):
    with pytest.raises(CrowdCorefError):
        read(tmp_path / "absent.jsonl")
    assert gc.get_threshold() == (123, 4, 5)


def test_overlapping_calls_leave_the_collector_as_it_was():
    first, second = patient_collector(), patient_collector()
    first.__enter__()
    second.__enter__()
    assert gc.get_threshold()[0] > 123
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.get_threshold() == (123, 4, 5)


def test_a_collector_that_is_off_stays_off():
    gc.set_threshold(0)
    with patient_collector():
        assert gc.get_threshold()[0] == 0
