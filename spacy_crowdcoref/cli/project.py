"""Runs the steps of project.yml that need more than spaCy's project runner has.

The runner has no shell, so a step cannot test whether there is gold. On Windows it also passes
quotes on to the program, so a value that may hold spaces stands between `[` and `]` instead.
"""

import subprocess
import sys
import warnings
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from ..data.pairing import counterparts
from ..errors import CrowdCorefError
from ..io.corpus import read
from .main import main as crowdcoref

SAMPLE_GOLD = Path("assets/sample/gold.jsonl")
CROWD, GOLD = Path("corpus/crowd.jsonl"), Path("corpus/gold.jsonl")


def main(words: Iterable[str]) -> int:
    step, *arguments = _joined(iter(words))
    if step == "python":
        return subprocess.call([sys.executable, *arguments])
    if step == "prepare":
        return _prepare(*arguments)
    if GOLD in map(Path, arguments) and not GOLD.stat().st_size:
        if step == "score":
            print("There is no gold, so nothing is scored; name it with --vars.gold FILE")
            return 0
        place = arguments.index("--gold")
        del arguments[place : place + 2]
    return crowdcoref([step, *arguments])


def _joined(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        yield " ".join(takewhile(lambda inner: inner != "]", words)) if word == "[" else word


def _prepare(crowd: str, gold: str) -> int:
    if status := crowdcoref(["convert", crowd, "--output", str(CROWD)]):
        return status
    if gold and (Path(gold) != SAMPLE_GOLD or _is_the_sample(CROWD)):
        return crowdcoref(["convert", gold, "--output", str(GOLD)])
    # Later steps depend on the file, so an empty one stands for no gold.
    GOLD.write_bytes(b"")
    return 0


def _is_the_sample(crowd: Path) -> bool:
    """The sample's gold is the default, and must not be taken for the gold of other texts."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(counterparts(read(crowd), read(SAMPLE_GOLD)))
    except CrowdCorefError:
        return False


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
