"""The command line's grammar. Flags are public, so abbreviations of them are not accepted."""

from argparse import ArgumentParser

from ..version import __version__
from . import (
    aggregation,
    annotation,
    campaign,
    corpus,
    mentions,
    passages,
    plan,
    release,
    report,
    resolver,
)
from .flags import commands_of

PROGRAM = "crowdcoref"
# In the order of the work, which is that of `--help`.
_COMMANDS = (
    mentions,
    passages,
    resolver,
    annotation,
    plan,
    campaign,
    aggregation,
    report,
    release,
    corpus,
)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        PROGRAM,
        description="From raw text and a crowd to a coreference corpus.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    command = commands_of(parser)
    for module in _COMMANDS:
        module.add_commands(command)
    return parser
