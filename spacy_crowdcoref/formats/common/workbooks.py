"""The cells of an Excel workbook, as the text that a CSV file of it would hold."""

import warnings
from pathlib import Path

from ...data.limits import WORKBOOK_CELLS, check_size
from ...errors import CrowdCorefError, first_line
from .archives import ZIP_MAGIC, check_members, open_archive
from .files import open_bytes

# Each row that is not empty, with its number.
Sheet = list[tuple[int, list[str]]]


def is_workbook(path: Path) -> bool:
    with open_bytes(path) as stream:
        if stream.read(len(ZIP_MAGIC)) != ZIP_MAGIC:
            return False
        with open_archive(stream) as archive:
            return "xl/workbook.xml" in archive.namelist()


def sheets(path: Path, *, rows: int | None = None) -> dict[str, Sheet]:
    """Each sheet by its name, or just its first `rows`. A formula counts as its last value."""
    from openpyxl import load_workbook

    with open_bytes(path) as stream, warnings.catch_warnings():
        # Of styles and validations, which are not read anyway.
        warnings.filterwarnings("ignore", module="openpyxl")
        with open_archive(stream) as archive:
            check_members(archive, archive.namelist())
        try:
            found, cells = {}, 0
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                # Some programs declare a wrong size, at which reading would stop.
                sheet.reset_dimensions()
                found[sheet.title] = filled = Sheet()
                for number, row in enumerate(sheet.iter_rows(max_row=rows, values_only=True), 1):
                    cells += len(row) + 1
                    check_size(cells, WORKBOOK_CELLS, "the number of cells")
                    if row.count(None) < len(row):
                        filled.append((number, list(map(_text, row))))
        except CrowdCorefError:
            raise
        except Exception as error:  # openpyxl raises another kind for each part that is damaged
            raise CrowdCorefError(
                f"the workbook is damaged ({first_line(error)}); save it again, or as CSV"
            ) from error
    return found


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
