"""Small files as other tools and people really write them, each with its right result."""

import json
import warnings
from pathlib import Path

import pytest

from spacy_crowdcoref import CrowdCorefError, read, score, write
from spacy_crowdcoref.cli.main import main
from spacy_crowdcoref.data.speakers import speakers_of, with_speakers
from spacy_crowdcoref.data.views import clusters_of

CASES = Path(__file__).parent / "cases"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def chains(topic):
    """Each annotator's clusters, or the topic's, as `Ann=She Bo`."""
    return [
        " ".join(
            "=".join("_".join(topic.tokens[start:end]) for start, end in cluster)
            for cluster in clusters_of(record)
        )
        for record in topic.annotations or [topic]
    ]


def read_and_warnings(path, **settings):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        return read(path, **settings), " ".join(str(warning.message) for warning in seen)


@pytest.mark.parametrize(
    ("name", "expected", "warning"),
    [
        ("tables/antecedent-NA.csv", [["m1=m3 m2 m4"] * 2], ""),
        ("tables/cluster-dash.csv", [["m1=m3 m2 m4 m5 m6"] * 2], ""),
        ("tables/pandas-float.csv", [["1=3 2=4"] * 2], ""),
        ("tables/antecedent-case.csv", [["m1=m2"]], ""),
        ("tables/names-by-case.csv", [["m1=m3 m2", "m4"]], "clusters 'Tom'/'tom' differ only"),
        ("tables/names-by-case.csv", [["m1=m3 m2", "m4"]], "annotators 'Ann'/'ann' differ only"),
        ("conll/word-first.conll", [["Ann=She"]], ""),
        ("conll/name-with-space.conll", [["Mira=she"]], ""),
        ("conll/stanza.conllu", [["Mira=she"]], ""),
        (
            "label-studio/bridging-label.json",
            [["Ann=She Bo him"]],
            "'bridging_anaphora', 1 relations labelled 'not_coreferent'",
        ),
        ("label-studio/crlf.json", [["Mira=she=her"]], ""),
        ("label-studio/completions.json", [["Mira=she"]], ""),
        ("label-studio/space-region.json", [["Ann"]], "1 regions that hold no word"),
        ("label-studio/completed-by-email.json", [["Ann=She Bo=him"]], ""),
        ("label-studio/template-plus-field.json", [["Ann=She Bo=him"]], ""),
        ("label-studio/label-per-entity.json", [["Ann Bo She him"]], "--labels-as-entities"),
        ("prodigy/timestamp-sessions.jsonl", [["Ann=She"], ["Ann=She"]], "gave again later"),
        ("prodigy/shared-meta-id.jsonl", [["Ann=She"], ["Cy=He"]], "different texts have the id"),
        ("resolvers/maverick.jsonlines", [["Ann=She"]], ""),
        ("resolvers/fastcoref-pretokenised.jsonlines", [["Ann=She"]], ""),
        ("resolvers/wl-coref.jsonlines", [["Mira=she"]], ""),
        ("resolvers/llm-strings.jsonl", [["The_mayor=her=She"]], ""),
        ("scoring/word-pieces.jsonlines", [["Mira=she"]], ""),
    ],
)
def test_a_file_gives_its_chains(name, expected, warning):
    topics, warned = read_and_warnings(CASES / name)
    assert list(map(chains, topics)) == expected
    assert warning in warned if warning else not warned


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("label-studio/url-text.json", "holds an address, .* and not its text"),
        ("label-studio/json-min.json", "JSON-MIN .* export as JSON"),
        ("label-studio/hypertext.json", "HyperText .* export as JSON"),
        ("conll/one-bad-file", r"(?s)1 of 3 files .*--skip-bad-files.*c\.conll: line 3"),
    ],
)
def test_a_file_is_refused_with_the_way_out(name, message):
    with pytest.raises(CrowdCorefError, match=message):
        read(CASES / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": 1, "text": "Ann", "entities": [], "relations": []}', "doccano"),
        ('{"id": 1, "text": "Ann", "label": [[0, 3, "PER"]]}', "doccano"),
        ("annotation_id,annotator,id,label,lead_time,text\n1,1,1,[],2,Ann", "Label Studio's CSV"),
        ('<xmi:XMI xmlns:xmi="http://www.omg.org/XMI"/>', "export WebAnno TSV 3"),
        ("mention,antecedent\nm1,\nm2,m7", "line 3: antecedent 'm7' is the mention of no row"),
        ("mention,antecedent\nm1,\nNA,m1", "line 3: the mention is empty or names none"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "export").write_text(content)
    with pytest.raises(CrowdCorefError, match=message):
        read(tmp_path / "export")


@pytest.mark.parametrize(
    ("content", "expected", "warning"),
    [
        ("#begin document d\nAnn NNP (1)\nsaw VBD -\nher PRP (1)\n#end document", "Ann=her", ""),
        (
            "#begin document d\n1 Ann ann N (1)\n2 saw see V _\n3 her she P (1)\n#end document",
            "Ann=her",
            "",
        ),
        (
            "start,end,text,antecedent_start,antecedent_end\n0,1,Ann,NA,NA\n1,2,her,0.0,1.0",
            "Ann=her",
            "",
        ),
        ("mention,cluster\nm1,1.0\nm2,1\nm3,-1\nm4,-1\nm5,?", "m1=m2 m3 m4", "without an answer"),
        ("mention,cluster\nm1,Zo\u00eb\nm2,Zoe\u0308", "m1=m2", "only in Unicode form"),
        ('mention,antecedent\n2,\n"1,003",2', "2=1003", ""),
        ("mention,antecedent\n01,0\n02,1", "01=02", ""),
        ('{"document": ["Ann", "saw", "her"], "clusters": [[[0, 0], [2, 2]]]}', "Ann=her", ""),
        (
            '{"text": "Ann saw it and it saw her", "clusters": [["Ann", "her", "it", "Bo"]]}',
            "Ann=her",
            "do not say which is meant, 1 mentions whose words are not in the text",
        ),
        (
            '{"doc_key": "d", "sentences": [["a"]], "chains": [[[0, 0]]]}',
            "",
            "'chains' were passed",
        ),
        (
            "1\tAnn\t_\t_\t_\t_\t0\troot\t_\tCoref=3\n",
            "",
            "no chain and no annotation; the fields 'Coref'",
        ),
    ],
)
def test_other_files_of_the_same_kinds(tmp_path, content, expected, warning):
    (tmp_path / "export").write_text(content)
    (topic,), warned = read_and_warnings(tmp_path / "export")
    assert chains(topic) == [expected]
    assert warning in warned if warning else not warned


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("conll/one-bad-file", ["--skip-bad-files"], ["Ann=she"] * 2),
        ("label-studio/label-per-entity.json", ["--labels-as-entities"], ["Ann=She Bo=him"]),
        (
            "label-studio/bridging-label.json",
            ["--relation", "bridging_anaphora"],
            ["Ann=Bo She him"],
        ),
    ],
)
def test_a_flag_says_what_the_file_cannot(tmp_path, name, flags, expected):
    assert main(["convert", str(CASES / name), "-o", str(tmp_path / "out.jsonl"), *flags]) == 0
    assert chains(*read(tmp_path / "out.jsonl")) == expected


def test_sessions_that_are_named_after_their_time_are_one_person():
    topics = read(CASES / "prodigy/timestamp-sessions.jsonl")
    assert len({annotation.annotator for t in topics for annotation in t.annotations}) == 1


@pytest.mark.parametrize(
    ("key", "response"),
    [
        ("tokens-key.jsonl", "tokens.jsonl"),
        ("e2e-key.conll", "e2e.jsonlines"),
        ("word-pieces-key.conll", "word-pieces.jsonlines"),
    ],
)
def test_equal_chains_score_100_whatever_their_ids_and_tokens(key, response):
    key, response = (read(CASES / "scoring" / name) for name in (key, response))
    assert score(key, response)["conll"] == score(response, key)["conll"] == 1


def test_a_head_that_is_not_known_is_not_made_up(tmp_path):
    write(read(CASES / "scoring/head-key.jsonl"), tmp_path / "key.conllu")
    with pytest.raises(CrowdCorefError, match=r"head of .* is unknown"):
        score(read(tmp_path / "key.conllu"), read(CASES / "scoring/head-nouns.jsonl"), match="head")


def test_conllu_without_a_parse_keeps_the_rules_of_the_validator(tmp_path):
    write(read(CASES / "conll/slash-in-id.jsonl"), tmp_path / "out.conllu")
    lines = (tmp_path / "out.conllu").read_text().splitlines()
    rows = [line.split("\t") for line in lines if line[:1].isdigit()]
    assert "# sent_id = nw_wsj_00_a-1" in lines
    assert [(r[3], r[6], r[7]) for r in rows] == [("X", "0", "root"), *[("X", "1", "dep")] * 6]
    assert rows[-1][1] == "caf\u00e9"


def test_speakers_go_from_conll_to_jsonlines(tmp_path):
    write(read(CASES / "conll/speakers.conll"), tmp_path / "out.jsonlines")
    written = json.loads((tmp_path / "out.jsonlines").read_text())
    assert written["speakers"] == [["Anna", "Anna"], ["Tom", "Tom"]]


@pytest.mark.parametrize("first", ["conll", "conllu", "jsonlines"])
@pytest.mark.parametrize("second", ["conll", "conllu", "jsonlines"])
def test_speakers_survive_each_format_and_replace_those_of_the_original(tmp_path, first, second):
    (topic,) = read(CASES / "conll/speakers.conll")
    for format, speakers in (
        (first, ["Mrs Lee", None, "a|b 5%", "a|b 5%"]),
        (second, [None, "Bo", "Bo", "C|y"]),
    ):
        write([with_speakers(topic, speakers)], tmp_path / "out", format=format)
        (topic,) = read(tmp_path / "out")
        assert (speakers_of(topic), chains(topic)) == (speakers, ["I=You"])
