"""`crowdcoref report`."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from ..errors import CrowdCorefError, at
from ..formats.common.files import check_writable, is_stream, replacing, write_lines
from ..io.corpus import read
from .flags import (
    AddCommand,
    add_encoder_settings,
    add_inputs,
    add_method,
    check_no_input,
    read_inputs,
    settings_of,
)


def add_commands(command: AddCommand) -> None:
    parser = command(report, "explain a crowd and its consensus in one HTML file")
    add_inputs(parser)
    parser.add_argument("-o", "--output", metavar="FILE.html", type=Path)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--gold", metavar="FILE", type=Path, help="score everyone against this")
    parser.add_argument("--model", metavar="DIR", help="apply a trained model; do not fit")
    add_method(parser)
    add_encoder_settings(parser)


def report(arguments: Namespace) -> None:
    output = arguments.output
    if output is None and not arguments.json:
        raise CrowdCorefError("give --output FILE.html, --json or both")
    if output is not None:
        _check_output(output, [*arguments.inputs, *filter(None, [arguments.gold])])
    from ..report.figures import figures_of
    from ..report.study import match_gold, study_of

    topics, gold = read_inputs(arguments), None
    if arguments.gold is not None:
        key = read(arguments.gold)
        with at(f"the crowd's labels against {arguments.gold}"):
            gold = match_gold(key, topics)
    study = study_of(topics, gold, settings_of(arguments))
    figures = figures_of(study)
    if output is not None:
        from ..report.page import render

        page = render(study, figures, [path.absolute().name for path in arguments.inputs])
        with replacing(output) as draft:
            write_lines(draft, [page])
        print(f"Wrote the report to {output}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(figures))


def _check_output(output: Path, inputs: list[Path]) -> None:
    check_writable(output)
    if output.resolve().suffix.lower() not in (".html", ".htm") and not is_stream(output):
        raise CrowdCorefError(f"{output}: the report is a web page; name a file that ends in .html")
    check_no_input(output, inputs)
