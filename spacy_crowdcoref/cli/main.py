"""Runs a command, and turns its errors and warnings into messages."""

import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from ..errors import CrowdCorefError, CrowdCorefWarning
from ..runtime.collector import patient_collector
from ..runtime.progress import showing_progress
from .parser import PROGRAM, build_parser

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        with warnings.catch_warnings(), showing_progress(sys.stderr.isatty()), patient_collector():
            warnings.simplefilter("default", CrowdCorefWarning)
            warnings.showwarning = _show_warning
            arguments.run(arguments)
            sys.stdout.flush()
    except CrowdCorefError as error:
        print(f"{PROGRAM}: error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _show_warning(message: Warning | str, *place: Any, **unused: Any) -> None:
    print(f"{PROGRAM}: warning: {message}", file=sys.stderr)
