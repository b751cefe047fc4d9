from dataclasses import replace
from random import Random

import pytest
from helpers import clusters, topic

from spacy_crowdcoref import Annotation, CrowdCorefError, Link, Topic, read, score, write
from spacy_crowdcoref.data.merging import Copy, merge
from spacy_crowdcoref.data.pairing import counterparts
from spacy_crowdcoref.data.retokenising import Alignment
from spacy_crowdcoref.data.speakers import speakers_of, with_speakers

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STORY = "Mira came to the harbour at dawn . She left . She came back for her old brown boat ."
WORDS = STORY.split()


def text(words, *groups, id="t", **fields):
    chains = [[(n, n + 1) for n in group] for group in groups]
    return Topic(id, words.split(), clusters=chains or None, **fields)


def test_a_typo_is_aligned_with_a_warning_that_gives_its_place():
    other = text(STORY.replace("harbour", "harbobour"), [0, 4, 15])
    with pytest.warns(UserWarning, match="token 4 starts 'harbobour at .* here and 'harbour at"):
        assert counterparts([text(STORY)], [other])["t"] == text(STORY, [0, 4, 15])


def test_a_mention_after_a_missing_line_is_not_taken_for_one_in_it():
    shorter = STORY.replace("She left . ", "").split()
    assert Alignment(shorter, WORDS)((8, 9)) == (11, 12)
    assert [Alignment(WORDS, shorter)((n, n + 1)) for n in (8, 11)] == [None, (8, 9)]


def test_spans_follow_their_words_through_scattered_changes():
    random = Random(0)
    words = ["".join(random.choices("abcdefghijklmnop", k=5)) for _ in range(3000)]
    copy, places = [], {}
    for place, word in enumerate(words):
        if place % 500 < 480:
            places[place] = len(copy)
            copy.append(word[:2] + "zz" + word[2:] if place % 97 == 0 else word)
    move = Alignment(words, copy)
    moved = {n: span[0] for n in range(len(words)) if (span := move((n, n + 1)))}
    assert moved == places


def test_another_text_under_the_same_id_is_not_scored():
    with pytest.raises(CrowdCorefError, match="topic 't': the texts differ"):
        score([text("Ann met Bo . She smiled", [0, 4])], [text("Cy saw Di . He left", [0, 4])])


def test_a_response_without_words_is_scored_by_position():
    assert score([text("Ann said she", [0, 2])], [text("- - -", [0, 2])])["conll"] == 1


def test_a_mention_with_no_place_in_the_key_counts_against_the_response():
    key = text(STORY.replace("She left . ", ""), [0, 8])
    scores = score([key], [text(STORY, [0, 8, 11])])["muc"]
    assert (scores["recall"], scores["precision"]) == (1, 0.5)


def test_files_whose_ids_and_a_word_differ_are_one_topic(tmp_path):
    for name, words in (("alice", STORY), ("bob", STORY.replace("brown", "brwon"))):
        write([text(words, [0, 8], id=name)], tmp_path / f"{name}.conll")
    (merged,) = read([tmp_path / "alice.conll", tmp_path / "bob.conll"])
    assert merged.annotations == (clusters("alice", [0, 8]), clusters("bob", [0, 8]))


def test_fields_that_count_tokens_are_moved_or_left_out_with_a_warning():
    extra = {"crowdcoref_context": [[0, 3]], "crowdcoref_reading": {"version": 1}}
    work = Annotation("a", clusters=[[(3, 4)]], extra={"crowdcoref_fixes": [[[3, 5], [3, 4]]]})
    split = Topic("t", ["I", "ca", "n't", "you", "can"], annotations=[work], extra=extra)
    split = with_speakers(split, ["Al", "Al", "Al", "Bo", "Bo"])
    with pytest.warns(UserWarning, match="'crowdcoref_reading' is left out"):
        merged = merge([Copy("a", split), Copy("tasks", text("I can't you can"))])
    assert speakers_of(merged) == ["Al", "Al", "Bo", "Bo"]
    assert merged.extra.keys() == {"crowdcoref_context", "crowdcoref_speakers"}
    assert merged.extra["crowdcoref_context"] == [[0, 2]]
    assert merged.annotations[0].extra == {"crowdcoref_fixes": [[[2, 4], [2, 3]]]}


def download(*groups, **extra):
    work = replace(clusters("w", *groups), extra=extra)
    return topic(3, work, clusters=work.clusters)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ({"active_seconds": 5}, {"active_seconds": 9}),
        ({"active_seconds": 9}, {"active_seconds": 5, "crowdcoref_submitted": "2026-01-02T10:00Z"}),
        (
            {"active_seconds": 9, "crowdcoref_submitted": "2026-01-02T10:00Z"},
            {"active_seconds": 5, "crowdcoref_submitted": "2026-01-02T11:00Z"},
        ),
    ],
)
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_the_later_of_two_downloads_stands(tmp_path, earlier, later, names):
    write([download([0, 1], [2], **earlier)], tmp_path / f"{names[0]}.jsonl")
    write([download([0, 2], [1], **later)], tmp_path / f"{names[1]}.jsonl")
    with pytest.warns(UserWarning, match=rf"{names[0]}\.jsonl.* 'w' submitted topic 't' again"):
        (merged,) = read(tmp_path)
    assert [own.clusters for own in merged.annotations] == [clusters("w", [0, 2], [1]).clusters]
    assert merged.clusters is None


def test_answers_to_questions_are_laid_over_the_same_persons_work():
    answer = Link((2, 3), "DO", [(0, 1)])
    asked = Annotation("w", links=[answer], extra={"crowdcoref_asked_only": True})
    copies = [Copy("asked", topic(3, asked)), Copy("first", topic(3, clusters("w", [0, 1], [2])))]
    (work,) = merge(copies).annotations
    assert (work.clusters, work.links) == (clusters("w", [0, 1], [2]).clusters, (answer,))
