"""CSV and TSV as spreadsheets save them: any of three delimiters, and perhaps a title on top."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import eq
from pathlib import Path

from ...data.fields import first_repeat
from ...data.limits import LINE_LENGTH
from ...errors import CrowdCorefError, show
from .files import numbered_lines

Row = dict[str, str]
IsHeader = Callable[[Sequence[str]], bool]

_DELIMITERS = ",;\t"
_TITLE_LINES = 30
# A spreadsheet would run a cell that starts so. The quotes are there so that escaping reverses.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def find_header(lines: Iterable[str], is_header: IsHeader) -> tuple[int, str] | None:
    """The header's place and the delimiter."""
    for place, line in enumerate(islice(lines, _TITLE_LINES)):
        for delimiter in _DELIMITERS:
            if is_header([column_name(cell.strip().strip('"')) for cell in line.split(delimiter)]):
                return place, delimiter
    return None


def rows(path: Path, is_header: IsHeader, expected: str) -> Iterator[tuple[int, Row]]:
    found = find_header((line for _, line in numbered_lines(path)), is_header)
    if found is None:
        raise CrowdCorefError(f"no header row was found; it needs {expected}")
    skipped, delimiter = found
    csv.field_size_limit(max(csv.field_size_limit(), LINE_LENGTH))
    lines = (line + "\n" for _, line in islice(numbered_lines(path), skipped, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = skipped + 1
    try:
        header = list(map(column_name, next(reader)))
        if repeated := first_repeat([name for name in header if name]):
            raise CrowdCorefError(f"line {number}: two columns are named {show(repeated)}")
        for cells in reader:
            number = skipped + reader.line_num
            cells = [_unescaped(cell.strip()) for cell in cells]
            if any(cells[len(header) :]):
                raise CrowdCorefError(
                    f"line {number}: there are more cells than columns; put quotes round a value "
                    f"that holds {delimiter!r}"
                )
            if any(cells) and not _repeats_header(cells, header):
                yield number, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise CrowdCorefError(
            f"after line {number}: the table is truncated or has a stray quote ({error})"
        ) from None


def _repeats_header(cells: Sequence[str], header: Sequence[str]) -> bool:
    return len(cells) == len(header) and all(map(eq, map(column_name, cells), header))


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_rows(
    path: Path, table: Iterable[Sequence[object]], delimiter: str, encoding: str
) -> None:
    with path.open("w", encoding=encoding, newline="") as stream:
        stream.writelines(delimiter.join(map(_written, row)) + "\r\n" for row in table)


def _written(value: object) -> str:
    """Any of the delimiters is quoted, since a spreadsheet may split the row at another one."""
    cell = "" if value is None else str(value)
    if isinstance(value, str) and _FORMULA.match(cell):
        cell = f"'{cell}"
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
