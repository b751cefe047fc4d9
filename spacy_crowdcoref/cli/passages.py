"""`crowdcoref split` and `stitch`."""

import sys
from argparse import Namespace
from pathlib import Path

from ..errors import CrowdCorefError
from ..formats.common.files import check_writable
from ..io.corpus import input_files, read, read_texts, write
from ..passages.sizes import DEFAULT_SIZE, LARGEST_TASK
from .flags import (
    AddCommand,
    add_inputs,
    add_output,
    add_singletons,
    check_output,
    read_inputs,
    write_output,
)


def add_commands(command: AddCommand) -> None:
    parser = command(split, "cut long tasks into passages that a person can annotate")
    add_inputs(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="JSONL")
    parser.add_argument(
        "--mentions",
        metavar="N",
        type=int,
        default=DEFAULT_SIZE,
        help=f"about how many a passage has (default: {DEFAULT_SIZE}; never over {LARGEST_TASK})",
    )
    parser.set_defaults(target_format=None)

    parser = command(stitch, "join the passages' chains, and write the open linking tasks")
    parser.add_argument(
        "tasks", metavar="TASKS", type=Path, help="the tasks before they were split"
    )
    parser.add_argument(
        "chains", metavar="CHAINS", nargs="+", type=Path, help="every round's results so far"
    )
    add_output(parser)
    add_singletons(parser)
    parser.add_argument(
        "--links", metavar="FILE", type=Path, help="JSONL for the open linking tasks, if any"
    )


def split(arguments: Namespace) -> None:
    from ..api import passages as api

    _check_keeps_origins(arguments.output)
    check_output(arguments)
    write_output(api.split(read_inputs(arguments), mentions=arguments.mentions), arguments)


def stitch(arguments: Namespace) -> None:
    from ..api import passages as api

    arguments.inputs = [arguments.tasks, *arguments.chains]
    check_output(arguments)
    if arguments.links is not None:
        _check_keeps_origins(arguments.links)
        if arguments.links.resolve() == arguments.output.resolve():
            raise CrowdCorefError(f"{arguments.links}: is also the --output; name another file")
    # Each file by itself, as `read` would merge two results for one task.
    results = [result for path, _ in input_files(arguments.chains) for result in read(path)]
    tasks = read_texts(arguments.tasks)
    if arguments.links is not None:
        check_writable(arguments.links)
    texts = api.stitch(tasks, results)
    write_output(texts, arguments)
    count = len(texts.links)
    status = f"{count or 'No'} linking {'task is' if count == 1 else 'tasks are'} open"
    if arguments.links is not None:
        write(texts.links, arguments.links, format="jsonl")
        status += f", in {arguments.links}" if count else f", so {arguments.links} is empty"
    elif count:
        status += ", so the chains are unfinished; --links FILE writes them"
    print(status, file=sys.stderr)


def _check_keeps_origins(path: Path) -> None:
    if path.suffix.lower() not in (".jsonl", ".ndjson"):
        raise CrowdCorefError(f"{path}: only JSONL keeps where a task came from; use .jsonl")
