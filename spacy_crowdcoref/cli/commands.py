"""One function per command. Heavy imports wait until a command needs them."""

import json
import sys
from argparse import Namespace

from ..errors import CrowdCorefError, at, warn
from ..io.corpus import read, read_lazily
from ..scoring import corpus
from ..simulation import crowd as simulation
from .flags import (
    check_output,
    read_inputs,
    settings_of,
    write_output,
)
from .reading import reading_settings
from .tables import reliability_table, score_table


def aggregate(arguments: Namespace) -> None:
    from ..api.aggregation import engine_for, run
    from ..engine.runs import stream

    check_output(arguments)
    settings = settings_of(arguments)
    if settings.model is None:
        write_output(run(read_inputs(arguments), settings).results, arguments)
        return
    topics = read_lazily(arguments.inputs, **reading_settings(arguments))
    with stream(engine_for(settings), topics, settings) as results:
        write_output(results, arguments)


def train(arguments: Namespace) -> None:
    from ..api.aggregation import train_and_save

    train_and_save(read_inputs(arguments), settings_of(arguments), arguments.output, arguments.lang)
    print(f"Saved the pipeline to {arguments.output}", file=sys.stderr)


def reliability(arguments: Namespace) -> None:
    if bool(arguments.inputs) == (arguments.model is not None):
        raise CrowdCorefError("give either files of crowd labels or --model")
    if arguments.inputs:
        from ..api.aggregation import run

        figures = run(read_inputs(arguments), settings_of(arguments)).reliability
    else:
        from ..pipeline import saved

        figures = saved.load(arguments.model).aggregator.reliability()
        _warn_of_idle_flags(arguments)
    if not figures:
        raise CrowdCorefError(
            "no reliability was learned; it takes crowd labels, and a method other than majority"
        )
    print(json.dumps(figures) if arguments.json else reliability_table(figures))


def _warn_of_idle_flags(arguments: Namespace) -> None:
    idle = {
        "--method": arguments.method,
        "--option": arguments.options,
        "--encoder": arguments.encoder,
        "--vectors": arguments.vectors,
        "--trusted": arguments.trusted,
        "--exclude": arguments.exclude,
        "--precision": arguments.precision,
        "--from": arguments.source_format,
        "--seed": arguments.seed,
        "--device": arguments.device,
        "--jobs": arguments.jobs != 1,
        "--scheduler": arguments.scheduler,
    }
    if given := [flag for flag, value in idle.items() if value]:
        warn(f"a model's figures were learned in training, so {', '.join(given)} had no effect")


def score(arguments: Namespace) -> None:
    key = read(arguments.key, **reading_settings(arguments))
    response = read(arguments.response, **reading_settings(arguments))
    settings = {name: getattr(arguments, name) for name in ("singletons", "mentions", "match")}
    with at(f"{arguments.response} against {arguments.key}"):
        scores = corpus.score(key, response, **settings)
    print(json.dumps(scores) if arguments.json else score_table(scores, settings))


def convert(arguments: Namespace) -> None:
    check_output(arguments)
    write_output(read_inputs(arguments), arguments)


def simulate(arguments: Namespace) -> None:
    check_output(arguments)
    names = ("annotators", "per_topic", "style", "kinds", "span_noise", "seed")
    settings = {name: getattr(arguments, name) for name in names}
    write_output(simulation.simulate(read_inputs(arguments), **settings), arguments)
