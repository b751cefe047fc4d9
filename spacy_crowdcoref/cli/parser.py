"""The command line's grammar. Flags are public, so abbreviations of them are not accepted."""

from argparse import ArgumentParser
from pathlib import Path

from ..scoring.corpus import MATCHES, MENTIONS, SINGLETONS
from ..simulation import crowd as simulation
from ..version import __version__
from . import annotation, campaign, commands, mentions, passages, plan, release, report, resolver
from .flags import (
    add_encoder_settings,
    add_inputs,
    add_json,
    add_method,
    add_output,
    add_seed,
    add_singletons,
    add_workers,
    commands_of,
)
from .reading import add_reading

PROGRAM = "crowdcoref"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        PROGRAM,
        description="From raw text and a crowd to a coreference corpus.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    command = commands_of(parser)

    mentions.add_commands(command)
    passages.add_commands(command)
    resolver.add_commands(command)
    annotation.add_commands(command)
    campaign.add_commands(command)

    aggregate = command(commands.aggregate, "merge crowd labels into chains")
    add_inputs(aggregate)
    add_output(aggregate)
    add_singletons(aggregate)
    aggregate.add_argument("--model", metavar="DIR", help="apply a trained model; do not fit")
    _add_fitting(aggregate)

    train = command(commands.train, "fit a method, and save it as a spaCy pipeline")
    add_inputs(train)
    train.add_argument("-o", "--output", metavar="DIR", type=Path, required=True)
    train.add_argument("--lang", default="xx", help="the pipeline's language (default: xx, any)")
    _add_fitting(train)

    reliability = command(commands.reliability, "show how reliable each annotator is")
    add_inputs(reliability, count="*")
    reliability.add_argument("--model", metavar="DIR", help="a trained model, in place of INPUT")
    add_json(reliability)
    _add_fitting(reliability)

    _add_scoring(command(commands.score, "score chains against gold"))

    convert = command(commands.convert, "read files of any known format, and write them as one")
    add_inputs(convert)
    add_output(convert)
    add_singletons(convert)

    _add_simulation(command(commands.simulate, "make a simulated crowd from gold"))
    report.add_commands(command)
    plan.add_commands(command)
    release.add_commands(command)
    return parser


def _add_fitting(parser: ArgumentParser) -> None:
    add_method(parser)
    add_encoder_settings(parser)
    add_workers(parser)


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
    add_reading(parser)
    add_json(parser)


def _add_simulation(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="GOLD", nargs="+", type=Path, help="files or folders")
    add_reading(parser)
    add_output(parser)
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
    add_seed(parser)
