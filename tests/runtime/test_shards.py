import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from functools import partial
from operator import itemgetter, methodcaller

import psutil
import pytest
from helpers import CROWD

from spacy_crowdcoref import CrowdCorefError, read, write
from spacy_crowdcoref.aggregators.entity import problem
from spacy_crowdcoref.runtime import shards
from spacy_crowdcoref.runtime.shards import Shards, forking, mapped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 3)
    monkeypatch.setattr(shards, "_ITEMS_PER_TURN", 2)


@pytest.mark.parametrize(("context", "processes"), [(forking, 3), (nullcontext, 1)])
def test_items_keep_their_state_and_order_where_they_were_made(context, processes):
    before = set(multiprocessing.active_children())
    with context():
        made = Shards(lambda key: [os.getpid(), key], range(7))
    assert len(set(made.map(itemgetter(0)))) == processes
    made.map(methodcaller("append", "x" * 10**6))
    assert made.map(itemgetter(1)) == list(range(7))
    assert made.map(itemgetter(2)) == ["x" * 10**6] * 7
    del made
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("key", range(3))
def test_a_failure_in_any_process_is_raised(key):
    with forking(), pytest.raises(ZeroDivisionError):
        Shards(lambda own: 1 / (own - key), range(3)).map(abs)
    with forking(), pytest.raises(ZeroDivisionError):
        Shards(lambda own: own - key, range(3)).map(partial(divmod, 1))


def test_a_killed_process_is_an_error_and_no_endless_wait():
    with forking():
        made = Shards(lambda _: os.getpid(), range(2))
    os.kill(made.map(int)[1], signal.SIGKILL)
    with pytest.raises(CrowdCorefError, match="killed, perhaps for lack of memory"):
        made.map(int)


def test_no_process_outlives_a_killed_parent():
    script = """
import os, loky
from spacy_crowdcoref.runtime.shards import Shards, forking
loky.cpu_count = lambda: 3
with forking():
    made = Shards(lambda _: os.getpid(), range(3))
print(*made.map(int)[1:], flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        children = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        parent.kill()
        # The children hold this pipe open as long as they live.
        assert parent.communicate(timeout=60)[0] == b""
    assert len(children) == 2


@pytest.mark.parametrize("count", [0, 3, 6, 7, 17])
def test_a_shared_map_gives_each_result_in_order(count):
    with forking():
        results = list(mapped(lambda item: (item, os.getpid()), range(count)))
    assert [item for item, _ in results] == list(range(count))
    assert len({pid for _, pid in results}) == (3 if count >= 6 else min(count, 1))


@pytest.mark.parametrize(
    ("method", "singletons"),
    [("entity", "keep"), ("entity", "drop"), ("crowdcoref.Entity.v1", "keep")],
)
def test_the_command_writes_the_same_on_any_number_of_cores(
    method, singletons, run, tmp_path, monkeypatch
):
    topics = [topic.to_dict() for topic in read(CROWD)]
    for topic in topics:
        topic["annotations"].append(topic["annotations"][0] | {"annotator": "copy"})
    write(topics, tmp_path / "crowd.jsonl")
    monkeypatch.setattr(problem, "_MENTIONS_PER_PROBLEM", 60)
    outcomes = []
    for cores in (1, 3):
        monkeypatch.setattr("loky.cpu_count", lambda cores=cores: cores)
        output = tmp_path / "chains.jsonl"
        flags = ["-o", output, "--method", method, "--singletons", singletons]
        said = run("aggregate", tmp_path / "crowd.jsonl", *flags)
        outcomes.append((*said, output.read_bytes()))
    assert outcomes[0][0] == 0
    assert outcomes[0] == outcomes[1]
