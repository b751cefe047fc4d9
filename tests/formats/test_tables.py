import csv

import pytest
from helpers import clusters, links, topic

from spacy_crowdcoref import Annotation, CrowdCorefError, Link, Topic, aggregate, read, write

VOTES = """topic,annotator,start,end,text,label,antecedent
t,7,0,1,Ann,DN,
t,7,2,3,she,DO,"[0, 1]"
t,007,0,1,Ann,DN,
t,007,2,3,she,rejected,
"""
MPA = """mention_id,annotator_id,gold,annotation
ne10,a,DO(ne2),DO(ne2)
ne10,b,DO(ne2),NR
ne10,b,DO(ne2),DN
ne2,a,DN,DN
"""


def parse(tmp_path, content):
    (tmp_path / "votes.csv").write_text(content)
    return read(tmp_path / "votes.csv")


@pytest.mark.parametrize(
    "content",
    [
        VOTES,
        VOTES.replace(",", ";").replace("0; 1", "0, 1"),
        VOTES.replace(",", "\t").replace("0\t 1", "0, 1"),
        "[Draft] Votes, March\n,,,\n" + VOTES + ",,,,,,\n",
        "sep=,\n" + VOTES.replace("DO", "do").replace('"[0, 1]"', "0-1"),
        VOTES.replace(",", " , ").replace("t , 7", 't , "7"', 1).replace('"7" ', '"7"'),
        VOTES.replace("topic,annotator", "Doc ID,Worker").replace("2,3", "2.0,3.0"),
        VOTES.replace('DO,"[0, 1]"', "DO(0-1),"),
        VOTES + VOTES,
    ],
    ids=["clean", "semicolons", "tabs", "title", "case", "spaces", "names", "joined", "twice"],
)
def test_a_table_is_read_as_people_type_it(tmp_path, content):
    (made,) = parse(tmp_path, content)
    assert (made.id, made.tokens) == ("t", ("Ann", "_", "she"))
    rejecting = Annotation("007", links=[Link((0, 1), "DN")], rejected=[(2, 3)])
    assert made.annotations == (links("7", {0: "DN", 2: 0}), rejecting)


def test_mentions_may_be_ids_and_answers_may_be_clusters(tmp_path):
    with pytest.warns(UserWarning, match="1 column 'note', 1 rows without an answer"):
        (made,) = parse(tmp_path, "worker,mention,entity,note\na,m10,x\na,m2,x,hm\na,m9,y\nb,m9,")
    assert (made.id, made.tokens) == ("votes", ("m2", "m9", "m10"))
    assert made.annotations == (clusters("a", [2, 0], [1]),)


def test_one_sheet_for_each_annotator_with_the_text_from_another_file(tmp_path):
    write([topic(3)], tmp_path / "tasks.jsonl")
    for name in ("ann", "bob"):
        (tmp_path / f"{name}.csv").write_text("topic,start,end,antecedent\nt,0,1,\nt,1,2,0-1")
    (made,) = read(tmp_path)
    assert made == topic(3, links("ann", {0: "DN", 1: 0}), links("bob", {0: "DN", 1: 0}))


def test_a_rejection_without_an_annotator_is_counted(tmp_path):
    with pytest.warns(UserWarning, match="1 rejections, which need an annotator column"):
        (made,) = parse(tmp_path, "start,end,label\n0,1,DN\n1,2,rejected")
    assert made.links == (Link((0, 1), "DN"),)


def test_a_table_whose_offsets_miss_the_text_is_refused(tmp_path):
    write([topic(3)], tmp_path / "tasks.jsonl")
    (tmp_path / "ann.csv").write_text("topic,start,end,text,label\nt,1,2,w0,DN")
    with pytest.raises(CrowdCorefError, match="token 1 is 'w0' here and 'w1' there; count tokens"):
        read(tmp_path)


def test_sheets_without_a_topic_column_are_one_topic_with_all_their_ids(tmp_path):
    (tmp_path / "ann.csv").write_text("mention,cluster\nm1,x\nm3,x")
    (tmp_path / "bob.csv").write_text("mention,cluster\nm2,y\nm3,y")
    (made,) = read([tmp_path / "ann.csv", tmp_path / "bob.csv"])
    assert made.tokens == ("m1", "m2", "m3")
    assert made.annotations == (clusters("ann", [0, 2]), clusters("bob", [1, 2]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VOTES + "t,7,2,3,she,DN,", r"line 6: mention \[2, 3\] has another answer .* line 3"),
        (VOTES.replace("t,007,0", "t,,0"), "line 4: the annotator is empty"),
        (VOTES.replace('"[0, 1]"', "[0, 1]"), "line 3: there are more cells than columns"),
        (VOTES.replace('"[0, 1]"', "3-Jan"), "line 3: antecedent '3-Jan' is no span"),
        (VOTES.replace("0,1,Ann", "0,0,Ann"), "line 2: .*end is exclusive"),
        (VOTES.replace("DN", "new"), "line 2: .*unknown label 'new'"),
        (VOTES.replace("text", "label"), "two columns are named 'label'"),
        (VOTES[: VOTES.index("1]")], "truncated"),
    ],
    ids=lambda value: value[:12] if "\n" not in value else "",
)
def test_what_is_ambiguous_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(CrowdCorefError, match=message):
        parse(tmp_path, content)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["csv", "mpa"])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "'=1"])
def test_text_never_becomes_a_formula(tmp_path, name, text):
    write([Topic(text, [text], annotations=[clusters(text, [0])])], tmp_path / "out", format=name)
    _, cells = csv.reader((tmp_path / "out").read_text("utf-8-sig").splitlines())
    assert "'" + text in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert read(tmp_path / "out")[0].annotations[0].annotator == text


def test_the_mpa_csv_gives_labels_and_gold_and_is_written_back(tmp_path):
    with pytest.warns(UserWarning, match="1 answers that the same person gave again"):
        (made,) = parse(tmp_path, MPA)
    assert made.tokens == ("ne2", "ne10")
    assert made.annotations == (links("a", {1: 0, 0: "DN"}), links("b", {1: "DN"}))
    assert made.links == links("gold", {1: 0, 0: "DN"}).links
    write([made], tmp_path / "out.csv", format="mpa")
    written = (tmp_path / "out.csv").read_text().splitlines()
    assert sorted(written) == sorted(line for line in MPA.splitlines() if not line.endswith("NR"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_crowd_gets_the_same_labels_by_way_of_the_mpa_csv(tmp_path, crowd):
    def labels(topics):
        return [link.label for result in aggregate(topics, method="mpa") for link in result.links]

    write(crowd, tmp_path / "out.csv", format="mpa")
    assert labels(read(tmp_path / "out.csv")) == labels(crowd)
