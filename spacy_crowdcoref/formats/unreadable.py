"""The files of known tools that cannot be read, each refused with the export to use instead."""

import re
from collections.abc import Callable, Iterator

from ..data.records import Topic
from ..errors import CrowdCorefError
from .common.archives import ZIP_MAGIC
from .common.format import Format, Input

_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"
_LABEL_STUDIO_FIELDS = {"annotation_id", "lead_time"}


def _is_doccano(file: Input) -> bool:
    record = file.record
    if "text" not in record or record.keys() & {"tokens", "clusters", "_input_hash", "spans"}:
        return False
    return any(isinstance(record.get(key), list) for key in ("entities", "label", "labels"))


def _is_label_studio_table(file: Input) -> bool:
    columns = set(re.findall(r"\w+", file.start.partition("\n")[0]))
    is_votes = bool(columns & {"mention", "mention_id", "start"})
    return (
        not file.start.startswith(("{", "[")) and columns >= _LABEL_STUDIO_FIELDS and not is_votes
    )


_REFUSALS: list[tuple[Callable[[Input], bool], str]] = [
    (
        lambda file: (
            file.record.keys() >= _LABEL_STUDIO_FIELDS
            and "data" not in file.record
            and "tokens" not in file.record
        ),
        "this is Label Studio's JSON-MIN export, which has no relations; export as JSON",
    ),
    (
        _is_label_studio_table,
        "this is Label Studio's CSV or TSV export, which has no relations; export as JSON",
    ),
    (
        _is_doccano,
        "this is doccano's JSONL, which is not read; export it with relations, and rewrite each "
        "text as jsonlines with 'text' and 'clusters' of [start, end] characters",
    ),
    (
        lambda file: "%FEATURE_STRUCTURES" in file.record or "_views" in file.record,
        "this is UIMA CAS JSON, which is not read; from INCEpTION, export WebAnno TSV 3",
    ),
    (
        lambda file: (
            re.match(r"# ?(de\.tudarmstadt|webanno\.custom)\S* \|", file.start) is not None
        ),
        "this is WebAnno TSV 2, which is not read; export WebAnno TSV 3",
    ),
    (
        lambda file: "corefs" in file.record and "sentences" in file.record,
        "this is CoreNLP's JSON, which is not read; have it write CoNLL-2012 or CorefUD CoNLL-U",
    ),
    (
        lambda file: (
            file.start.startswith("<") and bool(re.search("<(markables|mmax_project)", file.start))
        ),
        "this is MMAX2's XML, which is not read; convert it to CoNLL-2012",
    ),
    (
        lambda file: (
            file.head.startswith(_OLD_OFFICE_MAGIC)
            or (file.head.startswith(ZIP_MAGIC) and b"opendocument.spreadsheet" in file.head[:200])
        ),
        "this is an .xls or .ods file, or has a password; save it as a plain .xlsx or as CSV",
    ),
]


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    raise CrowdCorefError(next(message for applies, message in _REFUSALS if applies(file)))


# Without a name, since nobody can ask for it.
FORMAT = Format(
    name="", recognise=lambda file: any(applies(file) for applies, _ in _REFUSALS), read=read
)
