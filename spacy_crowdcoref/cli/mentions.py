"""`crowdcoref mentions`."""

from argparse import Namespace
from pathlib import Path

from ..io.corpus import READERS
from .flags import AddCommand, add_output, add_workers, check_output, write_output


def add_commands(command: AddCommand) -> None:
    parser = command(mentions, "find the mentions in texts, and write them as tasks")
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="+",
        type=Path,
        help="a text file, a folder of texts that are annotated together, JSONL with 'text', "
        "a DocBin, or tokens in any other format",
    )
    parser.add_argument(
        "--from",
        dest="source_format",
        choices=["text", *READERS],
        help="default: text for .txt, .text, .md and no extension; else known by the content",
    )
    add_output(parser)
    parser.add_argument(
        "--recipe",
        help="corefi (default), noun-phrases, spans:KEY, patterns:FILE, FILE.py:FUNCTION, "
        "or a name in spacy.registry.misc",
    )
    parser.add_argument(
        "--pipeline",
        metavar="NAME",
        help="a spaCy pipeline or blank:LANG (default: en_core_web_sm)",
    )
    parser.add_argument(
        "--code",
        metavar="FILE.py",
        type=Path,
        action="append",
        default=[],
        help="import a file that registers a recipe or a component; may be repeated",
    )
    add_workers(parser)


def mentions(arguments: Namespace) -> None:
    check_output(arguments)
    from ..mentions.corpus import Extractor
    from ..mentions.sources import read_sources
    from ..runtime.workers import open_workers

    sources = read_sources(arguments.inputs, arguments.source_format)
    extractor = Extractor(arguments.recipe, arguments.pipeline, arguments.code)
    with open_workers(arguments.jobs, arguments.scheduler) as workers:
        tasks = extractor.extract(sources, workers)
    write_output(tasks, arguments)
