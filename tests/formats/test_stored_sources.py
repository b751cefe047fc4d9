"""Stored records with speakers, a parse or a brat file in them still give back their files."""

from helpers import ROOT

from spacy_crowdcoref import read, write

STORED = ROOT / "tests" / "stored" / "2" / "formats"


def test_a_record_gives_back_its_brat_files(tmp_path):
    write(read(STORED / "from-brat.jsonl"), tmp_path / "story.ann")
    for name in ("story.ann", "story.txt"):
        assert (tmp_path / name).read_text() == (STORED / name).read_text()


def test_a_record_gives_its_parse_and_its_speakers_to_conllu(tmp_path):
    write(read(STORED / "parsed.jsonl"), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == (STORED / "parsed.conllu").read_text()
