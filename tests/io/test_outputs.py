"""An output destroys no other work, and an ordinary mishap gives no traceback."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers import CROWD, GOLD, ROOT, chains, links, topic

from spacy_crowdcoref import read, write
from spacy_crowdcoref.cli.main import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    shutil.copy(CROWD, "in/deep/crowd.jsonl")
    Path("link.jsonl").symlink_to("in/deep/crowd.jsonl")
    Path("loop.jsonl").symlink_to("loop.jsonl")
    Path("patterns.jsonl").write_text('{"label": "X", "pattern": "Ann"}\n')
    Path("a.txt").write_text("Ann left.")
    shutil.copytree(ROOT / "tests/stored/1/majority", "model")
    shutil.copytree(ROOT / "tests/stored/1/campaign", "campaign")
    with closing(sqlite3.connect("backup.csv")) as database:
        database.execute("create table work (x)")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert in -o in/deep/crowd.jsonl", "is also an input"),
        ("convert in -o link.jsonl", "is also an input"),
        ("convert in -o backup.csv", "is a database"),
        ("convert in -o campaign/campaign.toml --to jsonl", "part of a campaign"),
        ("convert in -o campaign/campaign.db-wal --to jsonl", "part of a campaign"),
        ("aggregate in --model model -o model/config.cfg --to jsonl", "part of a saved pipeline"),
        ("mentions a.txt --recipe patterns:patterns.jsonl -o patterns.jsonl", "is also an input"),
        ("convert in -o loop.jsonl", "symbolic links"),
        ("convert loop.jsonl -o out.jsonl", "symbolic links"),
        (f"convert in -o {'a' * 300}.jsonl", "too long"),
        (f"convert {'a' * 300} -o out.jsonl", "too long"),
        ("convert in -o .", "is a folder"),
        ("campaign create . in", "current folder|not empty"),
    ],
    ids=lambda value: value[:40],
)
def test_an_output_is_refused_and_nothing_changes(folder, capsys, command, cause):
    before = contents(folder)
    assert main(command.split()) == 2
    assert re.search(cause, capsys.readouterr().err)
    assert contents(folder) == before


def test_an_earlier_output_is_replaced_and_a_program_may_rewrite_what_it_read(folder):
    assert [main(["convert", "in", "-o", "campaign/out.jsonl"]) for _ in range(2)] == [0, 0]
    write(read("link.jsonl")[:1], "link.jsonl")
    assert len(read("in")) == 1


def test_singletons_may_be_dropped_but_not_the_parts_of_a_plural(tmp_path):
    answers = links("gold", {0: "DN", 1: 0, 2: "DN", 3: [0, 2], 4: "DN"}).links
    groups = [[(0, 1), (1, 2)], [(2, 3)], [(3, 4)], [(4, 5)]]
    write([topic(5, clusters=groups, links=answers)], tmp_path / "out.jsonl", singletons="drop")
    (written,) = read(tmp_path / "out.jsonl")
    assert (chains(written), written.links) == ([[0, 1], [2], [3]], answers[:4])


def run(*arguments, **settings):
    command = [sys.executable, "-m", "spacy_crowdcoref", *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=100, **settings)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_on_standard_output_is_one_line():
    with Path("/dev/full").open("w") as full:
        done = run("score", GOLD, GOLD, stdout=full)
    assert (done.returncode, done.stderr) == (2, "crowdcoref: error: No space left on device\n")


def test_a_name_that_the_console_lacks_is_escaped(tmp_path):
    people = [links(name, {0: "DN", 1: 0}) for name in ("Łukasz", "Ann")]
    write([topic(2, *people)], tmp_path / "crowd.jsonl")
    console = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = run("reliability", tmp_path, "--method", "mpa", stdout=subprocess.PIPE, env=console)
    assert (done.returncode, "\\u0141ukasz" in done.stdout) == (0, True)


def test_termination_leaves_the_old_output_and_no_temporary_file(tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    terminated_when_written = (
        "import os, signal, sys; from spacy_crowdcoref.cli.main import main;"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM); main(sys.argv[1:])"
    )
    arguments = ["-c", terminated_when_written, "convert", GOLD, "-o", tmp_path / "out.jsonl"]
    assert subprocess.run([sys.executable, *arguments], timeout=100).returncode == -signal.SIGTERM
    assert contents(tmp_path) == {tmp_path / "out.jsonl": b"old"}
