"""WebAnno TSV 3, which INCEpTION exports: single files, and whole projects."""

from ..common.format import DocumentWriter, Format
from .project import is_project, read, recognise
from .writing import documents

FORMAT = Format(
    name="webanno",
    recognise=recognise,
    read=read,
    write=DocumentWriter(".tsv", documents),
    reads_folder=is_project,
)
