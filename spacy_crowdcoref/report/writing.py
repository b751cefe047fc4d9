"""The report as a function."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..api.corpus import Texts, as_topics
from ..engine.settings import Settings
from ..errors import CrowdCorefError
from ..formats.common.files import PathLike, check_writable, is_stream, replacing, write_lines
from .figures import figures_of
from .study import Study, study_of


def write_report(
    topics: Texts,
    output: PathLike,
    *,
    gold: Texts | None = None,
    pseudonyms: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Explain a crowd and its consensus in one HTML file, and return the report's figures.

    `settings` are the keywords of `aggregate`. `gold` adds scores and changes no decision.
    """
    check_output(Path(output))
    key = None if gold is None else as_topics(gold)
    study = study_of(as_topics(topics), key, Settings(**settings), pseudonyms=pseudonyms)
    figures = figures_of(study)
    write_page(study, figures, Path(output), sources=[])
    return figures


def check_output(output: Path) -> None:
    check_writable(output)
    if output.resolve().suffix.lower() not in (".html", ".htm") and not is_stream(output):
        raise CrowdCorefError(f"{output}: the report is a web page; name a file that ends in .html")


def write_page(
    study: Study, figures: dict[str, Any], output: Path, *, sources: Sequence[str]
) -> None:
    # Figures alone need neither Jinja nor Plotly.
    from .page import render

    page = render(study, figures, list(map(study.names.text, sources)))
    with replacing(output) as draft:
        write_lines(draft, [page])
