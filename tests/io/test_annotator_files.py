"""One file or folder for each annotator."""

import pytest
from helpers import CROWD, GOLD, chains, clusters, topic
from hypothesis import given
from hypothesis import strategies as st
from test_masxml import STAND_OFF

from spacy_crowdcoref import CrowdCorefError, Topic, read, write
from spacy_crowdcoref.data.retokenising import Alignment

TEXT = ["Ann", "said", "she", "likes", "her", "dog"]


def save(path, *groups, id="t", tokens=TEXT):
    write([Topic(id, tokens, clusters=[[(m, m + 1) for m in group] for group in groups])], path)
    return path


def names(topics):
    return [[annotation.annotator for annotation in made.annotations] for made in topics]


def test_files_in_any_formats_aggregate_in_one_command(run, tmp_path):
    files = [
        save(tmp_path / "alice.conll", [0, 2, 4]),
        save(tmp_path / "bob.conllu", [0, 2, 4], [5]),
        save(tmp_path / "system.jsonlines", [0, 2], [4], id="another id"),
    ]
    assert names(read(files)) == [["alice", "bob", "system"]]
    assert run("aggregate", *files, "--output", tmp_path / "merged.conll")[0] == 0
    assert chains(read(tmp_path / "merged.conll")[0]) == [[0, 2, 4]]


def test_folders_name_the_annotators_however_they_are_given(tmp_path):
    for name in ("alice", "bob"):
        save(tmp_path / name / "one.conll", [0], id="one")
        save(tmp_path / name / "two.conll", [0], id="two", tokens=TEXT[1:])
    for paths in (tmp_path, [tmp_path / "alice", tmp_path / "bob"], sorted(tmp_path.glob("*/*"))):
        assert names(read(paths)) == [["alice", "bob"]] * 2
    assert names(read(tmp_path / "alice")) == [[], []]


def test_one_folder_may_hold_a_file_for_each_annotator(tmp_path):
    save(tmp_path / "alice.conll", [0])
    save(tmp_path / "bob.conll", [0])
    assert names(read(tmp_path)) == [["alice", "bob"]]


def test_a_corpus_that_holds_one_text_twice_stays_a_corpus(tmp_path):
    for number in range(5):
        save(tmp_path / f"{number}.conll", [0], id=number, tokens=TEXT[min(number, 3) :])
    assert [made.id for made in read(tmp_path) if made.clusters] == list("01234")


def test_crowd_files_are_joined_and_an_annotator_cannot_be_in_two(tmp_path):
    for name, annotator in (("a", "x"), ("b", "y"), ("c", "x")):
        write([topic(2, clusters(annotator, [0, 1]))], tmp_path / f"{name}.jsonl")
    assert names(read([tmp_path / "a.jsonl", tmp_path / "b.jsonl"])) == [["x", "y"]]
    with pytest.raises(
        CrowdCorefError, match=r"c\.jsonl: line 1: duplicate topic id 't' for annotator 'x'"
    ):
        read(tmp_path)


def test_chains_beside_a_crowd_are_one_more_annotator_and_it_says_so():
    with pytest.warns(UserWarning, match="the chains of 'gold' count as an annotator's"):
        assert all(own[-1] == "gold" for own in names(read([CROWD, GOLD])))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_experts_reading_in_mas_xml_never_becomes_a_vote(tmp_path):
    (tmp_path / "t.xml").write_text(STAND_OFF.replace('mode="a"', 'mode="v"'))
    save(tmp_path / "system.conll", [0], tokens=["Ann", "&", "her", "dog"])
    assert names(read(tmp_path)) == [["system"]]


def test_a_file_without_mentions_warns_and_a_topic_without_any_passes_through(run, tmp_path):
    files = [save(tmp_path / "a.conll"), save(tmp_path / "b.conll")]
    files.append(save(tmp_path / "empty.conll", tokens=[], id="x"))
    status, _, messages = run("aggregate", *files, "--output", tmp_path / "out.jsonl")
    assert (status, messages.count("has no mentions, and so no vote")) == (0, 3)
    assert [made.tokens for made in read(tmp_path / "out.jsonl")] == [tuple(TEXT)]


def test_other_tokens_are_aligned_by_characters(tmp_path):
    usual = ["-LRB-", "Ann", "-RRB-", "ca", "n't", "see", "her", "."]
    files = [save(tmp_path / f"{name}.conll", [1, 6], tokens=usual) for name in "bc"]
    other = ["(", "ANN", ")", "can't", "s", "ee", "her", "!", "."]
    files.insert(0, save(tmp_path / "a.conll", [1, 6], [3], [4], [5], [7], [8], tokens=other))
    with pytest.warns(UserWarning, match=r"a\.conll.* aligned by characters; 2 spans had no place"):
        (made,) = read(files)
    assert made.tokens == tuple(usual)
    assert made.annotations[0].clusters == (((1, 2), (6, 7)), ((3, 5),), ((5, 6),), ((7, 8),))


@given(st.lists(st.sampled_from(["a", "bc", ".", ",", "猫"]), min_size=1, max_size=8), st.data())
def test_a_span_stays_put_among_equal_tokens(tokens, data):
    start = data.draw(st.integers(0, len(tokens) - 1))
    end = data.draw(st.integers(start + 1, len(tokens)))
    assert Alignment(tokens, tokens)((start, end)) == (start, end)


def test_texts_that_really_differ_are_refused_at_the_first_difference(tmp_path):
    save(tmp_path / "a.conll", [0])
    save(tmp_path / "b.conll", [0], tokens=[*TEXT[:3], "hates", "cold", "porridge"])
    message = r"b\.conll.*a\.conll.*token 3 starts 'hates cold .* here and 'likes her dog' there"
    with pytest.raises(CrowdCorefError, match=message):
        read(tmp_path)
