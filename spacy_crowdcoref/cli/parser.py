"""The command line's grammar. Flags are public, so abbreviations of them are not accepted."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import __version__
from ..aggregators.catalogue import DEFAULT_METHOD, METHODS
from ..data import simulation
from ..pipeline.io import READERS, WRITERS
from ..scoring.corpus import MATCHES, MENTIONS, SINGLETONS
from . import commands

PROGRAM = "crowdcoref"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        PROGRAM, description="Merge a crowd's coreference labels into chains.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(run: Callable[[Namespace], None], summary: str) -> ArgumentParser:
        subparser = subparsers.add_parser(
            run.__name__, help=summary, description=summary, allow_abbrev=False
        )
        subparser.set_defaults(run=run)
        return subparser

    aggregate = command(commands.aggregate, "merge crowd labels into chains")
    _add_inputs(aggregate)
    _add_output(aggregate)
    aggregate.add_argument("--model", metavar="DIR", help="apply a trained model; do not fit")
    _add_method(aggregate)

    train = command(commands.train, "fit a method, and save it as a spaCy pipeline")
    _add_inputs(train)
    train.add_argument("-o", "--output", metavar="DIR", type=Path, required=True)
    train.add_argument("--lang", default="xx", help="the pipeline's language (default: xx, any)")
    _add_method(train)

    reliability = command(commands.reliability, "show how reliable each annotator is")
    _add_inputs(reliability, count="*")
    reliability.add_argument("--model", metavar="DIR", help="a trained model, in place of INPUT")
    _add_json(reliability)
    _add_method(reliability)

    _add_scoring(command(commands.score, "score chains against gold"))

    convert = command(commands.convert, "read files of any known format, and write them as one")
    _add_inputs(convert)
    _add_output(convert)

    _add_simulation(command(commands.simulate, "make a simulated crowd from gold"))
    return parser


def _add_inputs(parser: ArgumentParser, count: str = "+") -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs=count, type=Path, help="files or folders")
    _add_source_format(parser)


def _add_source_format(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source_format", choices=READERS, help="default: known by the content"
    )


def _add_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True)
    parser.add_argument(
        "--to", dest="target_format", choices=WRITERS, help="default: known by the extension"
    )


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")


def _add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")


def _add_method(parser: ArgumentParser) -> None:
    parser.add_argument("--method", help=f"{', '.join(METHODS)} (default: {DEFAULT_METHOD})")
    parser.add_argument(
        "--option",
        metavar="NAME=VALUE",
        dest="options",
        type=_option,
        action="append",
        default=[],
        help="set an option of the method; may be repeated",
    )
    parser.add_argument(
        "--encoder",
        metavar="NAME|none",
        help="a Hugging Face model's name or folder (default: BERT-base for the autoencoder, "
        "none for the others)",
    )
    parser.add_argument(
        "--vectors", metavar="FILE.npz", type=Path, help="token vectors, in place of an encoder"
    )
    parser.add_argument(
        "--trusted",
        metavar="NAME",
        action="append",
        default=[],
        help="keep this annotator's decisions as they are; may be repeated",
    )
    _add_seed(parser)


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        return name, value


def _add_scoring(parser: ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", type=Path, help="gold: a file or a folder")
    parser.add_argument("response", metavar="RESPONSE", type=Path, help="the chains to score")
    parser.add_argument("--singletons", choices=SINGLETONS, default="keep", help="default: keep")
    parser.add_argument(
        "--mentions",
        choices=MENTIONS,
        default="all",
        help="key: first cut the response down to the key's mentions (default: all)",
    )
    parser.add_argument("--match", choices=MATCHES, default="exact", help="default: exact")
    _add_source_format(parser)
    _add_json(parser)


def _add_simulation(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="GOLD", nargs="+", type=Path, help="files or folders")
    _add_source_format(parser)
    _add_output(parser)
    parser.add_argument("--annotators", metavar="N", type=int, default=10, help="default: 10")
    parser.add_argument("--per-topic", metavar="K", type=int, help="default: 5, or all if fewer")
    parser.add_argument(
        "--style", choices=simulation.STYLES, default="clusters", help="default: clusters"
    )
    parser.add_argument(
        "--kinds",
        metavar="KIND,...",
        type=lambda text: [kind.strip() for kind in text.split(",")],
        default=",".join(simulation.DEFAULT_KINDS),
        help="dealt to the workers in turn (default: %(default)s)",
    )
    parser.add_argument(
        "--span-noise",
        metavar="RATE",
        type=float,
        default=0.0,
        help="how often a worker moves a span, and likewise drops and adds one (default: 0)",
    )
    _add_seed(parser)
