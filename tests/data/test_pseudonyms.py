import hashlib
import json
import os
import stat

import pytest

from spacy_crowdcoref import CrowdCorefError, Topic, read, write
from spacy_crowdcoref.data.pseudonyms import KEY_VARIABLE, Pseudonyms
from spacy_crowdcoref.errors import CrowdCorefWarning

CHAIN = [[[0, 1], [2, 3]]]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a key for these tests only")


def pseudonymised(topics):
    return Pseudonyms.of(topics).topics(topics)


def topic(*names, id="t", **fields):
    annotations = [{"annotator": name, "clusters": CHAIN} for name in names]
    record = {"id": id, "tokens": ["Alice", "said", "she", "left"], "annotations": annotations}
    return Topic.from_dict(record | fields)


def test_a_pseudonym_depends_on_the_name_and_the_key_alone(monkeypatch):
    first = Pseudonyms(["alice", "bob"]).name("alice")
    assert first == Pseudonyms(["aaron", "alice"]).name("alice") != Pseudonyms(["bob"]).name("bob")
    assert Pseudonyms([first]).name(first) == first
    monkeypatch.setenv(KEY_VARIABLE, hashlib.sha256(b"another").hexdigest())
    assert Pseudonyms(["alice"]).name("alice") != first
    monkeypatch.setenv(KEY_VARIABLE, "secret")
    with pytest.raises(CrowdCorefError, match="can be guessed"):
        Pseudonyms(["alice"])


def test_each_user_gets_a_private_key_that_lasts(monkeypatch, tmp_path):
    monkeypatch.delenv(KEY_VARIABLE)
    found = []
    for user in ("one", "one", "two"):
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / user))
        found.append(Pseudonyms(["alice"]).name("alice"))
    assert found[0] == found[1] != found[2]
    (file,) = (tmp_path / "one" / "spacy-crowdcoref").iterdir()
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_name_goes_wherever_it_stands_but_the_text_stays():
    review = {"annotator": "Bob Ray", "clusters": CHAIN, "review_of": "carol", "note": "as Alice"}
    links = [{"mention": [0, 1], "label": "DN", "by": "alice"}]
    original = topic(
        id="alice_1",
        annotations=[{"annotator": "alice", "links": links}, review],
        documents=[{"id": "bob_ray.txt", "start": 0, "owner": "carol"}],
        meta={"seconds": {"alice": 3}, "about": "malice"},
        checked=[{"by": "CAROL"}],
        crowdcoref_origin={"topic": "alice_0", "mentions": []},
    )
    with pytest.warns(CrowdCorefWarning, match="holds an annotator's name"):
        (changed,) = pseudonymised([original])
    record = changed.to_dict()
    assert record.pop("tokens") == list(original.tokens)
    assert record["meta"].pop("about") == "malice"
    assert not [name for name in ("alice", "bob", "carol") if name in json.dumps(record).lower()]
    names = Pseudonyms(["carol"])
    assert names.name("carol") in [(a.extra or {}).get("review_of") for a in changed.annotations]
    assert Topic.from_dict(changed.to_dict()) == changed


def test_numbered_annotators_leave_other_numbers_alone():
    original = topic("1", "2", "SE", id="act_1", meta={"scene": 2, "part": "1", "language": "se"})
    (changed,) = pseudonymised([original])
    assert (changed.id, changed.meta) == (original.id, original.meta)
    assert all(a.annotator.startswith("annotator-") for a in changed.annotations)


def test_initials_leave_the_columns_of_merged_files_but_tags_and_words_stay(tmp_path):
    for initials in ("NE", "IV"):
        rows = [("Henry", "NE", "(0"), ("IV", "CARD", "0)"), ("sleeps", "VVFIN", "-")]
        lines = [
            f"Play-{initials}_Act1\t0\t{place}\t{word}\t{tag}\t{initials}\t{chain}"
            for place, (word, tag, chain) in enumerate(rows)
        ]
        lines = ["#begin document (act1); part 000", f"# by {initials}", *lines, "#end document"]
        (tmp_path / f"act1.{initials}.conll").write_text("\n".join(lines))
    (changed,) = pseudonymised(read(tmp_path))
    _, comment, *rows, _ = (
        line.split("\t") for line in changed.extra["crowdcoref_source"]["lines"]
    )
    assert comment[0].startswith("# by annotator-")
    assert [row[:5] for row in rows[:2]] == [
        ["act1", "0", "0", "Henry", "NE"],
        ["act1", "0", "1", "IV", "CARD"],
    ]
    assert all(row[5].startswith("annotator-") for row in rows)
    write([changed], tmp_path / "out.jsonl")
    assert read(tmp_path / "out.jsonl") == [changed]
