from spacy_crowdcoref import Topic, read
from spacy_crowdcoref.cli.main import main
from spacy_crowdcoref.formats.common.files import numbered_lines, write_lines
from spacy_crowdcoref.formats.common.format import Format
from spacy_crowdcoref.io import catalogue


def read_slashed(file):
    """`SLASHED`, and then a line for each topic, such as `t Ann/1 said/ she/1`."""
    for number, line in list(numbered_lines(file.path))[1:]:
        name, *items = line.split()
        words, entities = zip(*(item.split("/") for item in items), strict=True)
        clusters = [
            [(n, n + 1) for n, own in enumerate(entities) if own == entity]
            for entity in sorted(set(entities) - {""})
        ]
        yield number, Topic(name, words, clusters=clusters)


def write_slashed(topics, path, losses):
    def line(topic):
        entity = {start: n for n, cluster in enumerate(topic.clusters, 1) for start, _ in cluster}
        return " ".join(
            [topic.id, *(f"{w}/{entity.get(n, '')}" for n, w in enumerate(topic.tokens))]
        )

    write_lines(path, ["SLASHED", *map(line, topics)])


SLASHED = Format(
    name="slashed",
    recognise=lambda file: file.start.startswith("SLASHED"),
    read=read_slashed,
    write=write_slashed,
    extensions=(".slashed",),
)


def test_one_entry_makes_a_format_work_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "FORMATS", [*catalogue.FORMATS, SLASHED])
    monkeypatch.chdir(tmp_path)
    for name, last in {"a": "1", "b": "1", "c": "2"}.items():
        (tmp_path / f"{name}.txt").write_text(f"SLASHED\nt Ann/1 said/ she/{last}\n")

    assert (
        main(["aggregate", "a.txt", "b.txt", "c.txt", "--method", "majority", "-o", "out.slashed"])
        == 0
    )

    assert (tmp_path / "out.slashed").read_text() == "SLASHED\nt Ann/1 said/ she/1\n"
    assert read("out.slashed", format="slashed")[0].clusters == (((0, 1), (2, 3)),)
    assert main(["convert", "a.txt", "--from", "slashed", "-o", "copy", "--to", "slashed"]) == 0
    assert (tmp_path / "copy").read_text() == (tmp_path / "a.txt").read_text()
