"""Memory while a trained model streams, and time on local processes and on a loopback cluster.

Every figure is a median over whole processes, which run in turn.
"""

import filecmp
import os
import shutil
from argparse import Namespace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import workloads
from measures import BERT, data_parser, print_header, print_row
from speed import CROWDCOREF, Command, in_turn, measure

from spacy_crowdcoref import read
from spacy_crowdcoref.embeddings.encoder import CACHE_VARIABLE

STREAMED_COPIES = (3, 27, 81)
WORKERS = 2


def main() -> None:
    parts = {"streaming": streaming, "workers": workers}
    parser = data_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")
    # Streaming comes first: a child's peak memory starts at that of this process, before Dask.
    for part in (part for part in parts if part in arguments.parts):
        with TemporaryDirectory() as folder:
            parts[part](arguments, Path(folder))


def streaming(arguments: Namespace, folder: Path) -> None:
    model = trained(arguments, folder)
    topics = read(arguments.data / "ezcoref" / "crowd.jsonl")
    labels = sum(len(c) for topic in topics for a in topic.annotations for c in a.clusters or ())
    print_header("Labels", "File, MB", "Seconds", "Peak MB", "Peak MB when fitting")
    for count in STREAMED_COPIES:
        crowd = copies(arguments, count, folder)
        fitting = [*CROWDCOREF, "aggregate", crowd, "--output", folder / "result.jsonl"]
        commands = {"applying": [*fitting, "--model", model], "fitting": fitting}
        applied, fitted = in_turn(commands, arguments.repeats).values()
        sizes = [f"{count * labels:,}", round(crowd.stat().st_size / 1e6)]
        print_row([*sizes, applied.seconds, round(applied.megabytes), round(fitted.megabytes)])


def workers(arguments: Namespace, folder: Path) -> None:
    from distributed import LocalCluster

    os.environ[CACHE_VARIABLE] = str(folder / "cache")
    jobs = {
        "`mentions`, 4 copies": ["mentions", copies(arguments, 4, folder)],
        "`aggregate` with BERT, 1 copy": [
            "aggregate",
            copies(arguments, 1, folder),
            "--encoder",
            BERT,
        ],
        "`aggregate --model`, 27 copies": [
            *("aggregate", copies(arguments, 27, folder)),
            *("--model", trained(arguments, folder)),
        ],
    }
    print_header("Seconds", "One process", f"`--jobs {WORKERS}`", "`--scheduler`", "Same bytes")
    environment = dict(os.environ)
    # With `processes=False`, Dask would open a socket towards a public address.
    with LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        # Dask sets OMP_NUM_THREADS here for its workers, which would halve the other runs.
        os.environ.clear()
        os.environ.update(environment)
        places = [[], ["--jobs", WORKERS], ["--scheduler", cluster.scheduler_address]]
        outputs = [folder / f"result-{number}.jsonl" for number in range(len(places))]
        for name, job in jobs.items():
            commands = [
                [*CROWDCOREF, *job, *place, "--output", output]
                for place, output in zip(places, outputs, strict=True)
            ]
            rounds = [list(map(uncached_seconds, commands)) for _ in range(arguments.repeats)]
            same = all(filecmp.cmp(outputs[0], output, shallow=False) for output in outputs[1:])
            print_row([name, *map(median, zip(*rounds, strict=True)), "yes" if same else "no"])


def uncached_seconds(command: Command) -> float:
    shutil.rmtree(os.environ[CACHE_VARIABLE], ignore_errors=True)
    return measure(command).seconds


def copies(arguments: Namespace, count: int, folder: Path) -> Path:
    path = folder / f"crowd-{count}.jsonl"
    workloads.write_copies(arguments.data / "ezcoref" / "crowd.jsonl", count, path)
    return path


def trained(arguments: Namespace, folder: Path) -> Path:
    measure([*CROWDCOREF, "train", copies(arguments, 1, folder), "--output", folder / "model"])
    return folder / "model"


if __name__ == "__main__":
    main()
