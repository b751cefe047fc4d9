from dataclasses import replace

import pytest

from spacy_crowdcoref import CrowdCorefError, Link, Topic, read, score, write


def row(number, word, head, misc="_"):
    return "\t".join([str(number), word, "lemma", "X", "_", "_", str(head), "dep", "_", misc])


CONLLU = "\n".join(
    [
        "# newdoc id = d",
        "# global.Entity = eid-etype-head-other",
        "# sent_id = 1",
        row(1, "Ann", 2, "Entity=(e1-person-1)"),
        row(2, "ran", 0),
        row("3-4", "zum", "_"),
        row(3, "zu", 5),
        row(4, "dem", 5, "Entity=(e2-animal-2"),
        row(5, "Hund", 2, "Entity=e2)|SpaceAfter=No"),
        "",
        "# sent_id = 2",
        row(1, "They", 2, "Entity=(e3-person-1)|SplitAnte=e1<e3,e2<e3"),
        row("1.1", "_", "_", "Entity=(e1-person-1)"),
        row(2, "fed", 0, "Entity=(e4[1/2]-event-1)"),
        row(3, "it", 2, "Entity=(e2-animal-1)|Gloss=x"),
        row(4, "up", 2, "Entity=(e4[2/2]-event-1)"),
        "",
        "",
    ]
)
pytestmark = pytest.mark.filterwarnings("ignore:.*discontinuous")


def parse(tmp_path, content=CONLLU):
    (tmp_path / "in.conllu").write_text(content)
    return read(tmp_path / "in.conllu")


def test_tokens_clusters_and_split_antecedents_are_read_and_the_rest_is_counted(tmp_path):
    with pytest.warns(UserWarning, match="left out 1 discontinuous mentions, 1 zero mentions"):
        (topic,) = parse(tmp_path)
    assert topic.tokens == ("Ann", "ran", "zu", "dem", "Hund", "They", "fed", "it", "up")
    assert topic.spaces[:5] == (True, True, False, True, False)
    assert topic.sentence_starts == (0, 5)
    assert topic.clusters == (((0, 1),), ((3, 5), (7, 8)), ((5, 6),))
    assert topic.links == (Link((5, 6), "DO", [(0, 1), (3, 5)]),)


def test_the_header_gives_the_order_of_the_fields(tmp_path):
    lines = ["# newdoc", "# global.Entity = etype-GRP", row(1, "a", 0, "Entity=(x-1")]
    (topic,) = parse(tmp_path, "\n".join([*lines, row(2, "b", 1, "Entity=1)(x-1)")]))
    assert (topic.id, topic.clusters) == ("in", (((0, 2), (1, 2)),))


def test_an_unchanged_file_is_written_as_it_was(tmp_path):
    write(parse(tmp_path), tmp_path / "mid.jsonl")
    write(read(tmp_path / "mid.jsonl"), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == CONLLU


def test_new_chains_keep_the_other_columns_and_the_comments(tmp_path):
    (topic,) = parse(tmp_path)
    changed = replace(topic, clusters=[[(0, 1)], [(2, 5), (7, 8)], [(4, 6)]], links=None)
    with pytest.warns(UserWarning, match="1 mentions that cross a sentence break"):
        write([changed], tmp_path / "out.conllu")
    old, new = CONLLU.splitlines(), (tmp_path / "out.conllu").read_text().splitlines()
    assert [line.split("\t")[:9] for line in new] == [line.split("\t")[:9] for line in old]
    assert [line.split("\t")[9] for line in new if "\t" in line and not line.endswith("_")] == [
        "Entity=(e1-person-1)",
        "Entity=(e2-animal-3",
        "Entity=e2)|SpaceAfter=No",
        "Entity=(e2-animal-1)|Gloss=x",
    ]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_two_files_with_the_same_entity_ids_stay_apart_in_one(tmp_path):
    topics = parse(tmp_path) + parse(tmp_path, CONLLU.replace("id = d", "id = other"))
    write(topics, tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text().count("(e1-") == 1
    assert [t.links for t in read(tmp_path / "out.conllu")] == [t.links for t in topics]


def test_mentions_match_by_head_from_the_file_or_from_its_tree(tmp_path):
    key = parse(tmp_path)

    def muc(first, match="head"):
        response = Topic("d", key[0].tokens, clusters=[[first, (7, 8)]])
        return score(key, [response], match=match)["muc"]["f1"]

    assert [muc((4, 5)), muc((2, 5)), muc((3, 4)), muc((4, 5), "exact")] == [1, 1, 0, 0]
    other_head = parse(tmp_path, CONLLU.replace("animal-2", "animal-1"))
    assert score(key, other_head, match="head")["muc"]["f1"] == 0
    bare = [replace(key[0], extra=None)]
    with pytest.raises(CrowdCorefError, match=r"the head of \[3, 5\] is unknown"):
        score(bare, bare, match="head")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_span_in_two_entities_is_scored_as_the_corefud_scorer_does(tmp_path):
    key = parse(tmp_path)
    twice = parse(tmp_path, CONLLU.replace("(e2-animal-1)", "(e2-animal-1)(e3-person-1)"))
    assert twice[0].clusters == key[0].clusters
    assert score(key, twice)["muc"] == pytest.approx({"precision": 0.5, "recall": 0, "f1": 0})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONLLU[:90], "line 4: expected 10 columns"),
        (CONLLU.replace("Entity=e2)", "X=y"), "line 8: entity 'e2' opens here but is never closed"),
        (CONLLU.replace("(e1-person-1)", "e1"), "line 4: Entity='e1' is not brackets"),
    ],
    ids=["truncated", "unclosed", "no brackets"],
)
def test_bad_conllu_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(CrowdCorefError, match=message):
        parse(tmp_path, content)
