"""Runs only where the public corpora lie beside the checkout; see docs/benchmarks.md."""

from dataclasses import replace

import pytest
from helpers import METHODS, ROOT, SHARED, python
from test_round_trips import TEXT_FORMATS, essence, udapi_clusters

from spacy_crowdcoref import aggregate, read, write

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the public corpora are not here")


def corpus_files(folder):
    files = sorted(path for path in (SHARED / folder).iterdir() if "LICENSE" not in path.name)
    assert files
    return files


def test_the_xml_reader_mpa_and_the_scorer_agree_with_their_references():
    assert "36 of 36" in python(ROOT / "benchmarks" / "parity.py", SHARED)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_decides_every_ezcoref_mention(method):
    results = aggregate(read(SHARED / "ezcoref" / "crowd.jsonl"), **METHODS[method])
    assert sum(len(topic.links) for topic in results) == 7377


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("folder", ["litbank", "gum", "ecb", "corefi"])
def test_real_files_survive_every_format(folder, tmp_path):
    for path in corpus_files(folder)[:: {"gum": 3, "litbank": 2}.get(folder, 1)]:
        topics = read(path)
        own = {".json": "corefi"}.get(path.suffix, path.suffix[1:])
        write(topics, tmp_path / "ours.jsonl")
        assert read(tmp_path / "ours.jsonl") == topics
        for name in TEXT_FORMATS:
            write(topics, tmp_path / name, format=name)
            assert essence(read(tmp_path / name)) == essence(topics), (path, name)
        if own in ("conll", "conllu"):
            assert (tmp_path / own).read_text().strip() == path.read_text().strip()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("folder", ["litbank", "gum", "ecb"])
def test_udapi_reads_the_corpora_as_we_write_them(folder, tmp_path):
    # Other ids, so that GUM's coreference is written anew and not copied.
    topics = [replace(topic, id=f"new-{topic.id}") for topic in read(corpus_files(folder))]
    write(topics, tmp_path / "out.conllu")
    assert udapi_clusters(tmp_path / "out.conllu") == [topic.clusters for topic in topics]


def test_three_annotators_files_aggregate_in_one_command(run, tmp_path):
    files = sorted((SHARED / "gerdracor").iterdir())
    status, _, messages = run("aggregate", *files, "--output", tmp_path / "merged.conll")
    assert status == 0
    assert "empty.conll: has no mentions, and so no vote" in messages
    assert run("aggregate", *files[:3], "--output", tmp_path / "three.conll")[0] == 0
    assert (tmp_path / "merged.conll").read_bytes() == (tmp_path / "three.conll").read_bytes()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_webanno_gives_the_clusters_of_the_same_documents_in_conllu():
    for path in corpus_files("webanno"):
        assert essence(read(path)) == essence(read(SHARED / "gum" / f"{path.stem}.conllu"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_corefannotator_files_are_three_annotators_of_one_topic():
    (topic,) = read(corpus_files("corefannotator"))
    assert [a.annotator for a in topic.annotations] == ["Emilia-IV", "Emilia-LF", "Emilia-SE"]


def test_brat_survives_a_round_trip(tmp_path):
    (topic,) = read(SHARED / "brat")
    write([replace(topic, extra=None)], tmp_path, format="brat")
    assert essence(read(tmp_path)) == essence([topic])
