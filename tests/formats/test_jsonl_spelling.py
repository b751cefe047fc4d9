"""JSONL is read and written exactly as Python's own `json` would, whichever library does it."""

import json
from datetime import date

import pytest

from spacy_crowdcoref import CrowdCorefError, Link, Topic, read, write
from spacy_crowdcoref.data.confidence import ALTERNATIVES

TOKENS = ["Zoë", "said", '"\\/\x00\x1f\x7f\t\u2028😀', "a, b: [c]"]
ODD_VALUES = [2**80, -(2**63) - 1, float("nan"), float("inf"), 1e-5, 1e-7, -0.0, "\ud83d", None]


def linked(confidence=0.5, extra=None, **fields):
    links = [Link((0, 1), "DN"), Link((2, 3), "DO", [(0, 1)], confidence=confidence, extra=extra)]
    return Topic("t", TOKENS, spaces=[True, False] * 2, mentions=[], links=links, **fields)


def assert_spelt_as_by_json(topic, path):
    write([topic], path)
    expected = json.dumps(topic.to_dict(), ensure_ascii=False) + "\n"
    assert path.read_bytes() == expected.encode(errors="backslashreplace")
    assert repr(read(path)[0].to_dict()) == repr(topic.to_dict())


@pytest.mark.parametrize("confidence", [0.0, 1.0, 1 / 3, 1e-4, 9.9e-5, 1e-7, 5e-324])
def test_confidences(tmp_path, confidence):
    assert_spelt_as_by_json(linked(confidence), tmp_path / "t.jsonl")


@pytest.mark.parametrize("value", ODD_VALUES, ids=ascii)
def test_odd_values_wherever_they_stand(tmp_path, value):
    for topic in (
        linked(meta={"own": value}),
        linked(extra={"own": value}),
        linked(extra={ALTERNATIVES: [{"probability": value}]}),
    ):
        assert_spelt_as_by_json(topic, tmp_path / "t.jsonl")


@pytest.mark.parametrize("value", [date(2020, 1, 1), {1}, b"a"], ids=repr)
def test_what_is_not_json_is_refused(tmp_path, value):
    for topic in (linked(meta={"own": value}), linked(extra={"own": value})):
        with pytest.raises(CrowdCorefError, match="must be plain JSON"):
            write([topic], tmp_path / "t.jsonl")


def test_lines_are_still_counted_after_one_that_only_python_reads(tmp_path):
    path = tmp_path / "t.jsonl"
    path.write_text('{"id": "a", "tokens": [], "meta": {"x": NaN}}\n\n{"id": "b", "tokens": 1}\n')
    with pytest.raises(CrowdCorefError, match="line 3: topic 'b'"):
        read(path)
