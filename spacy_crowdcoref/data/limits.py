"""Limits on input, far above real corpora, so that a wrong or damaged file is refused quickly."""

from typing import Any

from ..errors import CrowdCorefError

# Characters in one line, one record of JSON, or one text.
LINE_LENGTH = 2**27
# Bytes in a file that is parsed as a whole: XML, a zip's content, a DocBin.
FILE_SIZE = 2**30
# Levels of nesting: of JSON values, of XML elements, and of open mentions in CoNLL.
NESTING = 200
# How many times larger a packed file may become, beyond its first megabytes. Real corpora pack
# to a tenth or so.
PACKING_RATIO, _FREE_OF_RATIO = 200, 2**23
# Cells of a workbook, the empty ones before a row's last included.
WORKBOOK_CELLS = 20_000_000
# The tokens that a table's offsets imply, over all its topics: each needs a placeholder.
TABLE_TOKENS = 20_000_000


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise CrowdCorefError(f"{name} is over the limit of {limit:,}; split or mend the input")


def check_packing(unpacked: int, packed: int) -> None:
    if unpacked > _FREE_OF_RATIO + PACKING_RATIO * packed:
        raise CrowdCorefError(
            f"it unpacks to over the limit of {PACKING_RATIO} times its size; "
            "if it is sound, unpack it first"
        )


def check_nesting(value: Any, name: str) -> None:
    level = [value]
    for _ in range(NESTING):
        level = [
            inner
            for item in level
            if isinstance(item, dict | list | tuple)
            for inner in (item.values() if isinstance(item, dict) else item)
            if isinstance(inner, dict | list | tuple)
        ]
        if not level:
            return
    raise CrowdCorefError(f"{name} is nested too deeply: the limit is {NESTING} levels")
