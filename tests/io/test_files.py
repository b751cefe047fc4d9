import gzip
import json
import os

import msgspec
import pytest
from helpers import CROWD, topic

from spacy_crowdcoref import CrowdCorefError, Topic, read, write

TEXT = CROWD.read_text()
RECORDS = [json.loads(line) for line in TEXT.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n").encode(),
        ("\n\n" + TEXT.replace("\n", "\n \n")).encode(),
        TEXT.strip().encode(),
        json.dumps(RECORDS).encode(),
        json.dumps(RECORDS, indent=2).encode(),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS).encode(),
        gzip.compress(TEXT.encode()),
    ],
    ids=lambda content: "",
)
def test_jsonl_is_read_however_it_was_saved(tmp_path, crowd, content):
    (tmp_path / "export.dat").write_bytes(content)
    assert read(tmp_path / "export.dat") == crowd


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (TEXT, RECORDS),
        (json.dumps(RECORDS), [RECORDS[0], *RECORDS]),
        (json.dumps(RECORDS, indent=1), [RECORDS[0], *RECORDS]),
    ],
    ids=["lines", "array", "indented"],
)
def test_a_file_is_parsed_once(tmp_path, monkeypatch, content, expected):
    (tmp_path / "all.json").write_text(content)
    values, decode = [], json.JSONDecoder.raw_decode

    def noting(*arguments, **keywords):
        value, end = decode(*arguments, **keywords)
        values.append(value)
        return value, end

    def noting_line(line, decode=msgspec.json.decode):
        values.append(decode(line))
        return values[-1]

    monkeypatch.setattr(json.JSONDecoder, "raw_decode", noting)
    monkeypatch.setattr(msgspec.json, "decode", noting_line)
    read(tmp_path / "all.json")
    assert values == expected


def test_a_format_is_recognised_by_a_first_record_of_any_length(tmp_path):
    record = {"doc_key": "d", "sentences": [["long" * 2**20]], "clusters": []}
    (tmp_path / "all.json").write_text(json.dumps([record]))
    assert [found.id for found in read(tmp_path / "all.json")] == ["d"]


def test_meta_that_holds_itself_is_refused(tmp_path):
    made = topic(1, meta={"list": []})
    made.meta["list"].append(made.meta)
    with pytest.raises(CrowdCorefError, match="plain JSON"):
        write([made], tmp_path / "out.jsonl")


def test_what_is_written_is_read_back(tmp_path, crowd):
    odd = Topic("é/\u2028", ["a\nb", "\u2028", "😀"], meta={"half": "\ud800", "big": 10**30})
    write([*crowd, odd], tmp_path / "new" / "out.jsonl")
    assert read(tmp_path / "new") == [*crowd, odd]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b" \n", "the file is empty"),
        (b"[]", "holds no topics"),
        (b"hello", "in no known format"),
        (b'{"id": "a", "tokens": []}\n{"id": "b", "tok', "line 2: the record is truncated"),
        (b'{"id": "a", "tokens": []}\n{"id": "\xe9"}', "line 2: .* not UTF-8"),
        (
            b'{"id": "a", "tokens": []}\n' * 2,
            "line 2: duplicate topic id 'a', first seen .* line 1",
        ),
        (b'\n{"tokens": ["a"], "clusters": []}', "line 2: .* may be ours"),
        (b"[" * 100_000, "nested too deeply"),
        (gzip.compress(TEXT.encode())[:500], "gzip data is truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, message):
    (tmp_path / "bad.jsonl").write_bytes(content)
    with pytest.raises(CrowdCorefError, match=f"bad.jsonl: .*{message}"):
        read(tmp_path / "bad.jsonl")


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text("old")
    with pytest.raises(CrowdCorefError, match=r"topic 'b'.*plain JSON"):
        write([topic(1, id="a"), topic(1, id="b", meta={"set": {1}})], path)
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["out.jsonl"]


def test_writing_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "target.jsonl", tmp_path / "link.jsonl"
    target.touch(mode=0o600)
    link.symlink_to(target)
    write([topic(1)], link)
    assert link.is_symlink()
    assert read(target) == [topic(1)]
    assert target.stat().st_mode & 0o777 == 0o600
