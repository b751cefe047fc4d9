import pytest

from spacy_crowdcoref import CrowdCorefError, read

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
