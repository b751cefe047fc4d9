import re
from dataclasses import replace

import pytest

from spacy_crowdcoref import CrowdCorefError, Topic, read, write
from spacy_crowdcoref.formats import conll
from spacy_crowdcoref.formats.common.format import Input

CONLL = """#begin document (d); part 000
d\t0\t0\tHer\t(1|(0)
d\t0\t1\tdog\t1)

d\t0\t0\t2019)\t-
d\t0\t1\tit\t(1)
#end document
#begin document (d); part 001
d\t1\t0\tRain\t-
#end document
"""


def parse(tmp_path, content):
    (tmp_path / "in.conll").write_text(content)
    return read(tmp_path / "in.conll")


@pytest.mark.parametrize(
    "content",
    [
        CONLL,
        CONLL.replace("\t", "   "),
        CONLL.replace("|", ""),
        CONLL.replace("\t-", "\t"),
        CONLL.replace("1)\n", "1)\t\n"),
        CONLL.replace("d\t0\t", "").replace("(0)", "(person-0)").replace("\t-", "\t_"),
    ],
    ids=["plain", "spaces", "no pipes", "empty column", "stray tab", "three columns"],
)
def test_each_part_is_a_topic(tmp_path, content):
    first, second = parse(tmp_path, content)
    assert (first.id, first.tokens) == ("d", ("Her", "dog", "2019)", "it"))
    assert first.sentence_starts == (0, 2)
    assert first.clusters == (((0, 1),), ((0, 2), (3, 4)))
    assert (second.id, second.tokens, second.clusters) == ("d#1", ("Rain",), ())


def test_a_span_listed_twice_stays_in_the_entity_that_appears_first(tmp_path):
    with pytest.warns(UserWarning, match="left out 1 repeats"):
        first, _ = parse(tmp_path, CONLL.replace("it\t(1)", "it\t(0)|(1)"))
    assert first.clusters == (((0, 1),), ((0, 2), (3, 4)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONLL.removesuffix("#end document\n"), "line 8: .*no '#end document'.*truncated"),
        (CONLL.replace("dog\t1)", "dog\t-"), "line 2: entity '1' opens here but is never closed"),
        (CONLL.replace("it\t(1)", "it\t5)"), "line 6: entity '5' closes here but was never opened"),
        (CONLL.replace("it\t(1)", "it\tNN"), "line 6: 'NN' is no coreference column"),
    ],
    ids=["truncated", "unclosed", "unopened", "no brackets"],
)
def test_bad_conll_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(CrowdCorefError, match=message):
        parse(tmp_path, content)


def test_documents_in_one_block_make_a_cross_document_topic(tmp_path):
    rows = ["1\t1_0\ta.xml\t0\t1\tFire\tTrue\t(7)", "1\t1_0\ta.xml\t1\t2\tIt\tFalse\t-"]
    rows += ["1\t1_0\tb.xml\t1\t1\tBlaze\tTrue\t(7)"]
    (topic,) = parse(tmp_path, "\n".join(["#begin document test", *rows, "#end document"]))
    assert (topic.tokens, topic.sentence_starts) == (("Fire", "It", "Blaze"), (0, 1, 2))
    assert [(d.id, d.start) for d in topic.documents] == [("a.xml", 0), ("b.xml", 2)]
    assert topic.clusters == (((0, 1), (2, 3)),)


def test_columns_and_comments_are_kept_even_by_way_of_jsonl(tmp_path):
    content = "# above\n" + CONLL.replace("dog\t", "dog\tNN\t*)\t").replace("\n\n", "\n\n# in\n")
    content += "# below\n"
    write(parse(tmp_path, content), tmp_path / "mid.jsonl")
    first, second = read(tmp_path / "mid.jsonl")
    write([first, second], tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text() == content

    write([replace(first, clusters=[[(1, 2)]]), second], tmp_path / "out.conll")
    expected = content.replace("(1|(0)", "-").replace("it\t(1)", "it\t-").replace("\t1)", "\t(0)")
    assert (tmp_path / "out.conll").read_text() == expected


def test_columns_that_no_longer_fit_the_tokens_are_not_written(tmp_path):
    _, second = parse(tmp_path, CONLL)
    with pytest.warns(UserWarning, match="1 sets of columns that no longer fit"):
        write([replace(second, tokens=["Snow"])], tmp_path / "out.conll")
    (topic,) = read(tmp_path / "out.conll")
    assert (topic.id, topic.tokens) == ("d#1", ("Snow",))


def test_what_conll_cannot_hold_is_counted(tmp_path, gold):
    crossing = Topic("x", ["a", "\n", "c", "d"], clusters=[[(0, 3), (1, 4)]])
    counted = "2 NR and PR|1 line breaks|1 mentions that cross|1 split antecedents"
    with pytest.warns(UserWarning, match="left out") as seen:
        write([*gold[:3], crossing], tmp_path / "out.conll")
    assert len(re.findall(counted, str(seen[0].message))) == 4
    assert read(tmp_path / "out.conll")[-1].clusters == (((0, 3),),)


def test_a_file_is_read_a_few_documents_at_a_time(tmp_path):
    documents = [f"#begin document (d{n})\nd\t0\t0\tHi\t-\n#end document\n" for n in range(2)]
    (tmp_path / "cut.conll").write_text("".join(documents) + "#begin document (cut)\n")
    found = conll.read(Input(tmp_path / "cut.conll"))
    assert next(found)[1].id == "d0"
    with pytest.raises(CrowdCorefError, match="'cut' has no '#end document'"):
        list(found)
