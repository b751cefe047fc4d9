"""`crowdcoref resolve` and `train-resolver`."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from ..io.corpus import read_lazily
from ..resolver.folder import DEFAULT_ENCODER, DEFAULT_FOLDS, ENGLISH
from .flags import (
    AddCommand,
    add_encoder_settings,
    add_inputs,
    add_json,
    add_output,
    add_seed,
    add_workers,
    check_output,
    read_inputs,
    write_output,
)
from .reading import reading_settings


def add_commands(command: AddCommand) -> None:
    parser = command(resolve, "add a resolver's reading of the text to each task")
    add_inputs(parser)
    add_output(parser)
    parser.add_argument(
        "--resolver",
        metavar="NAME",
        default=ENGLISH,
        help=f"{ENGLISH} (default), a folder from train-resolver, FILE.py:FUNCTION, "
        "or a file of another system's chains",
    )
    parser.add_argument(
        "--encoder", metavar="FOLDER", help="a copy of the resolver's encoder, to download nothing"
    )
    add_encoder_settings(parser, default="int8")
    add_workers(parser)

    parser = command(train_resolver, "train a resolver on chains, gold or consensus")
    add_inputs(parser)
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True)
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        default=DEFAULT_ENCODER,
        help=f"a Hugging Face model's name or folder (default: {DEFAULT_ENCODER}; for other "
        "languages, try FacebookAI/xlm-roberta-base)",
    )
    parser.add_argument(
        "--folds",
        metavar="N",
        type=int,
        default=DEFAULT_FOLDS,
        help=f"train N heads, each with another part held out (default: {DEFAULT_FOLDS})",
    )
    parser.add_argument(
        "--epochs", metavar="N", type=int, help="default: more for a smaller corpus"
    )
    add_seed(parser)
    add_encoder_settings(parser, default="int8")
    add_json(parser)


def resolve(arguments: Namespace) -> None:
    from ..resolver.resolving import add_readings, check_resolver
    from ..runtime.workers import open_workers

    check_output(arguments)
    options = {name: getattr(arguments, name) for name in ("encoder", "precision", "device")}
    resolver = check_resolver(arguments.resolver, **options)
    topics = read_lazily(arguments.inputs, **reading_settings(arguments))
    with open_workers(arguments.jobs, arguments.scheduler) as workers:
        write_output(add_readings(topics, resolver, workers=workers), arguments)


def train_resolver(arguments: Namespace) -> None:
    from ..api import resolving

    names = ("encoder", "folds", "epochs", "seed", "precision", "device")
    options = {name: getattr(arguments, name) for name in names}
    scores = resolving.train_resolver(read_inputs(arguments), arguments.output, **options)
    print(f"Saved the resolver to {arguments.output}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(scores))
        return
    print("CoNLL F1 on held-out text, with the given mentions and without singletons")
    for name, figures in scores.items():
        print(f"{name.replace('_', ' '):<12}{100 * figures['conll']:>6.1f}")
