import io
import json
import shutil

import pytest
from helpers import CROWD, GOLD, METHODS, ROOT, clusters, python, topic

from spacy_crowdcoref import aggregate, read, score, write
from spacy_crowdcoref.runtime import progress

AUTOENCODER = ["--encoder", "none", "--option", "pretrain_epochs=20", "--option", "epochs=20"]
GOOD = {"id": "t1", "tokens": ["a", "b"], "mentions": [[0, 1], [1, 2]]}


def flags(method):
    return ["--method", method, *(AUTOENCODER if method == "autoencoder" else [])]


def labelled(**link):
    annotation = {"annotator": "w", "links": [{"mention": [1, 2], **link}]}
    return json.dumps(GOOD | {"annotations": [annotation]})


@pytest.mark.parametrize("method", METHODS)
def test_aggregating_equals_training_and_then_applying(run, tmp_path, crowd, method):
    direct, applied, model = tmp_path / "a.jsonl", tmp_path / "b.jsonl", tmp_path / "model"
    assert run("aggregate", CROWD, "--output", direct, *flags(method))[0] == 0
    assert run("train", CROWD, "--output", model, *flags(method))[0] == 0
    assert run("aggregate", CROWD, "--output", applied, "--model", model)[0] == 0
    assert direct.read_bytes() == applied.read_bytes()
    assert read(direct) == aggregate(crowd, **METHODS[method])


def test_a_new_process_gives_the_same_bytes(run, tmp_path, monkeypatch):
    def command(method, side):
        output = tmp_path / side / method
        return ["train", str(CROWD), *flags(method), "--seed", "3", "--output", str(output)]

    monkeypatch.setenv("PYTHONHASHSEED", "1")
    methods = ("entity", "autoencoder")
    there = [command(method, "there") for method in methods]
    python("-c", f"from spacy_crowdcoref.cli.main import main; list(map(main, {there}))")
    for method in methods:
        run(*command(method, "here"))
        saved = [tmp_path / side / method / "crowdcoref_aggregator" for side in ("here", "there")]
        for name in ("model.json", "model.safetensors"):
            assert (saved[0] / name).read_bytes() == (saved[1] / name).read_bytes()


@pytest.mark.parametrize("command", ["aggregate", "convert", "simulate"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            json.dumps(GOOD | {"mentions": [[1, 9]]}),
            "line 1: topic 't1': span [1, 9] is out of range",
        ),
        (labelled(label="XX"), "unknown label 'XX'"),
        (labelled(label="DO", antecedents=[[0, 2]]), "antecedent [0, 2] of [1, 2] is no mention"),
        (f"{json.dumps(GOOD)}\n" * 2, "line 2: duplicate topic id 't1'"),
        (json.dumps(GOOD)[:-9], "line 1: the record is truncated"),
        ("", "the file is empty"),
        (None, "no such file"),
    ],
    ids=["range", "label", "antecedent", "duplicate", "truncated", "empty", "missing"],
)
def test_bad_input_gives_one_message_and_leaves_the_output(
    run, tmp_path, command, content, message
):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    if content is not None:
        source.write_text(content)
    output.write_text("old")
    status, printed, messages = run(command, source, "--output", output)
    assert (status, printed, output.read_text()) == (2, "", "old")
    (line,) = messages.splitlines()
    assert line.startswith(f"crowdcoref: error: {source}: ")
    assert message in line


def test_a_missing_or_foreign_model_is_refused(run, tmp_path):
    import spacy

    output = tmp_path / "out.jsonl"
    output.write_text("old")
    spacy.blank("xx").to_disk(tmp_path / "foreign")
    for model, message in [
        (tmp_path / "absent", "no model there"),
        ("numpy", "cannot be loaded"),
        ("", "no model there"),
        (tmp_path / "foreign", "has no crowdcoref_aggregator"),
    ]:
        status, _, messages = run("aggregate", CROWD, "--output", output, "--model", model)
        assert (status, len(messages.splitlines()), output.read_text()) == (2, 1, "old")
        assert message in messages


def test_an_output_that_would_lose_something_is_refused(run, tmp_path):
    source = shutil.copy(CROWD, tmp_path)
    for arguments, message in [
        (["aggregate", source, "--output", source], "is also an input"),
        (["aggregate", tmp_path, "--output", source], "is also an input"),
        (["aggregate", source, "--output", tmp_path], "is a folder"),
        (["aggregate", source, "--output", tmp_path / "out.txt"], "extension"),
        (["aggregate", source, "--output", f"{source}/out.jsonl"], "no writable folder"),
        (["train", source, "--output", tmp_path], "holds the input"),
        (["train", CROWD, "--output", tmp_path], "holds other files"),
    ]:
        status, _, messages = run(*arguments)
        assert status == 2
        assert message in messages
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CROWD.read_bytes()]


def test_training_again_replaces_the_model_and_a_failure_does_not(run, tmp_path):
    description = tmp_path / "model" / "crowdcoref_aggregator" / "model.json"
    for source, method, status in [(CROWD, "majority", 0), (CROWD, "mpa", 0), (GOLD, "entity", 2)]:
        assert run("train", source, "--output", tmp_path / "model", "--method", method)[0] == status
    assert json.loads(description.read_text())["method"] == "crowdcoref.MPA.v1"
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_score_prints_a_table_or_json(run, tmp_path, crowd, gold):
    results = aggregate(crowd, method="majority")
    write(results, tmp_path / "out.jsonl")
    expected = score(gold, results, singletons="drop")
    arguments = ["score", GOLD, tmp_path / "out.jsonl", "--singletons", "drop"]
    assert json.loads(run(*arguments, "--json")[1]) == expected
    assert list(expected) == ["muc", "bcub", "ceafe", "ceafm", "lea", "conll"]
    assert run(*arguments)[1].splitlines()[6].split() == ["CoNLL", f"{100 * expected['conll']:.2f}"]


def test_reliability_comes_from_files_or_from_a_model(run, tmp_path, crowd):
    run("train", CROWD, "--output", tmp_path / "model")
    expected = aggregate(crowd).reliability
    assert json.loads(run("reliability", CROWD, "--json")[1]) == expected
    table = run("reliability", "--model", tmp_path / "model")[1].splitlines()
    assert [line.split()[0] for line in table] == ["annotator", *expected]
    assert run("reliability", CROWD, "--method", "majority")[0] == run("reliability")[0] == 2


def test_a_models_reliability_ignores_no_flag_in_silence(run):
    command = ["reliability", "--model", ROOT / "tests" / "stored" / "1" / "mpa"]
    _, table, _ = run(*command)
    for flag in ("method=entity", "option=iterations=1", "encoder=x", "vectors=x", "trusted=x"):
        status, output, messages = run(*command, f"--{flag}")
        assert (status, output) == (0, table)
        assert flag.partition("=")[0] in messages
    assert run(*command, CROWD)[0] == 2
    status, output, messages = run(*command, "--seed", 1, "--from", "csv")
    assert (status, output) == (0, table)
    assert "--from, --seed had no effect" in messages


def test_an_annotators_name_cannot_steer_the_terminal(run, tmp_path):
    write([topic(2, clusters("a\x1b[2Jb", [0, 1]))], tmp_path / "in.jsonl")
    assert "'a\\x1b[2Jb'" in run("reliability", tmp_path / "in.jsonl")[1]


def test_a_model_remembers_whom_to_trust(run, tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    name = "${x} 7"
    write(
        [topic(2, clusters("a", [0, 1]), clusters("b", [0, 1]), clusters(name, [0], [1]))], source
    )
    assert run("train", source, "--output", tmp_path / "model", "--trusted", name)[0] == 0
    assert run("aggregate", source, "--output", output, "--model", tmp_path / "model")[0] == 0
    assert len(read(output)[0].clusters) == 2


def test_the_sample_crowd_is_what_its_readme_says(run, tmp_path):
    run("simulate", GOLD, "--output", tmp_path / "c.jsonl", "--per-topic", 3, "--style", "mixed")
    assert (tmp_path / "c.jsonl").read_bytes() == CROWD.read_bytes()


def test_a_terminal_gets_progress_bars(run, tmp_path, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 0)
    assert "Fitting" not in run("aggregate", CROWD, "--output", tmp_path / "out.jsonl")[2]
    with monkeypatch.context() as patch:
        patch.setattr("sys.stderr", terminal)
        run("aggregate", CROWD, "--output", tmp_path / "out.jsonl")
    assert "Fitting" in terminal.getvalue()
