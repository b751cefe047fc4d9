"""The formats. A new one is a module that exports a `Format`, and a line here."""

from pathlib import Path

from ..doc import docbin
from ..errors import CrowdCorefError, check_choice, show
from ..formats import (
    conll,
    conllu,
    corefi,
    jsonl,
    jsonlines,
    labelstudio,
    masxml,
    mpa,
    mturk,
    prodigy,
    table,
)
from ..formats.common.format import Format, Input

# A file has the first format that recognises it, so the particular come before the general.
FORMATS = [
    docbin.FORMAT,
    corefi.FORMAT,
    prodigy.FORMAT,
    labelstudio.FORMAT,
    jsonlines.FORMAT,
    jsonl.FORMAT,
    masxml.FORMAT,
    conll.FORMAT,
    mturk.FORMAT,
    mpa.FORMAT,
    table.CSV,
    table.TSV,
    conllu.FORMAT,
]


def readable() -> dict[str, Format]:
    return {format.name: format for format in sorted(FORMATS, key=lambda format: format.name)}


def writable() -> dict[str, Format]:
    return {name: format for name, format in readable().items() if format.write}


def input_format(file: Input, name: str | None) -> Format:
    if name is not None:
        return readable()[name]
    for format in FORMATS:
        if format.recognise(file):
            return format
    raise CrowdCorefError(
        f"the content, which starts {show(file.start, 30)}, is in no known format; "
        "name the format (--from) to see where it departs from it"
    )


def output_format(path: Path, name: str | None) -> Format:
    if name is not None:
        check_choice("output format", name, writable())
        return writable()[name]
    by_extension = {e: format for format in writable().values() for e in format.extensions}
    if path.suffix.lower() not in by_extension:
        raise CrowdCorefError(
            f"{path}: no format that can be written has this extension; "
            f"use {', '.join(by_extension)}, or name the format (--to)"
        )
    return by_extension[path.suffix.lower()]
