"""Runs a command, and turns its errors and warnings into messages."""

import atexit
import gc
import os
import signal
import sys
import threading
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from ..errors import CrowdCorefError, CrowdCorefWarning
from ..formats.common.protection import protecting_inputs
from ..runtime.collector import patient_collector
from ..runtime.progress import showing_progress
from .parser import PROGRAM, build_parser

BAD_INPUT = 2
INTERRUPTED = 130

# At exit, searching every imported module for garbage would only delay the end.
atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        # A console may lack a letter of a name. Standard error escapes those already.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        with (
            warnings.catch_warnings(),
            showing_progress(sys.stderr.isatty()),
            patient_collector(),
            protecting_inputs(_named_paths(arguments)),
            _tidy_termination(),
        ):
            warnings.simplefilter("default", CrowdCorefWarning)
            warnings.showwarning = _show_warning
            arguments.run(arguments)
            sys.stdout.flush()
    except CrowdCorefError as error:
        return _refuse(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        return _refuse("there is not enough memory; split the input")
    except BrokenPipeError:  # the reader, such as `head`, has left
        _flush_or_discard_output()
        return 1
    except OSError as error:
        _flush_or_discard_output()
        place = "" if error.filename is None else f"{error.filename}: "
        return _refuse(f"{place}{error.strerror or error}")
    return 0


def _refuse(message: str) -> int:
    print(f"{PROGRAM}: error: {message}", file=sys.stderr)
    return BAD_INPUT


def _show_warning(message: Warning | str, *place: Any, **unused: Any) -> None:
    print(f"{PROGRAM}: warning: {message}", file=sys.stderr)


def _flush_or_discard_output() -> None:
    """Python would otherwise fail again, with a traceback, when it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _named_paths(arguments: Namespace) -> Iterator[Path]:
    """Paths, and the files in values such as `patterns:FILE` and `FILE.py:FUNCTION`."""
    for given in vars(arguments).values():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, Path):
                yield value
            elif isinstance(value, str):
                parts = {value, value.partition(":")[2], value.rpartition(":")[0]}
                yield from map(Path, filter(os.path.isfile, parts))


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does, so that temporary files are removed, and then kills."""
    is_ours = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if not is_ours or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGTERM, _raise_terminated)
    try:
        yield
    except _Terminated:
        with suppress(OSError):
            sys.stdout.flush()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


class _Terminated(SystemExit):
    pass


def _raise_terminated(number: int, frame: object) -> None:
    raise _Terminated(128 + number)
