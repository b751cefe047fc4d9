"""One function per command. Heavy imports wait until a command needs them."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from ..data import simulation
from ..data.records import Topic
from ..errors import CrowdCorefError, at
from ..pipeline.io import input_files, read, write, writer_for
from ..scoring import corpus
from .tables import reliability_table, score_table


def aggregate(arguments: Namespace) -> None:
    from .. import api

    _check_output(arguments)
    results = api.aggregate(_inputs(arguments), model=arguments.model, **_method(arguments))
    _write(results, arguments)


def train(arguments: Namespace) -> None:
    from .. import api

    api.train(_inputs(arguments), arguments.output, language=arguments.lang, **_method(arguments))
    print(f"Saved the pipeline to {arguments.output}", file=sys.stderr)


def reliability(arguments: Namespace) -> None:
    if bool(arguments.inputs) == (arguments.model is not None):
        raise CrowdCorefError("give either files of crowd labels or --model")
    if arguments.inputs:
        from .. import api

        figures = api.aggregate(_inputs(arguments), **_method(arguments)).reliability
    else:
        from ..pipeline import saved

        figures = saved.load(arguments.model).aggregator.reliability()
    if not figures:
        raise CrowdCorefError(
            "no reliability was learned; it takes crowd labels, and a method other than majority"
        )
    print(json.dumps(figures) if arguments.json else reliability_table(figures))


def score(arguments: Namespace) -> None:
    key = read(arguments.key, format=arguments.source_format)
    response = read(arguments.response, format=arguments.source_format)
    settings = {name: getattr(arguments, name) for name in ("singletons", "mentions", "match")}
    with at(f"{arguments.response} against {arguments.key}"):
        scores = corpus.score(key, response, **settings)
    print(json.dumps(scores) if arguments.json else score_table(scores, settings))


def convert(arguments: Namespace) -> None:
    _check_output(arguments)
    _write(_inputs(arguments), arguments)


def simulate(arguments: Namespace) -> None:
    _check_output(arguments)
    names = ("annotators", "per_topic", "style", "kinds", "span_noise", "seed")
    settings = {name: getattr(arguments, name) for name in names}
    _write(simulation.simulate(_inputs(arguments), **settings), arguments)


def _inputs(arguments: Namespace) -> list[Topic]:
    return read(arguments.inputs, format=arguments.source_format)


def _method(arguments: Namespace) -> dict[str, Any]:
    names = ("method", "encoder", "vectors", "trusted", "seed")
    return {name: getattr(arguments, name) for name in names} | {"options": dict(arguments.options)}


def _check_output(arguments: Namespace) -> None:
    output = arguments.output
    writer_for(output, arguments.target_format)
    if output.is_file() and any(
        path.exists() and path.samefile(output) for path, _ in input_files(arguments.inputs)
    ):
        raise CrowdCorefError(f"{output}: is also an input, which would be lost; name another file")


def _write(topics: Sequence[Topic], arguments: Namespace) -> None:
    write(topics, arguments.output, format=arguments.target_format)
    noun = "topic" if len(topics) == 1 else "topics"
    print(f"Wrote {len(topics)} {noun} to {arguments.output}", file=sys.stderr)
