"""The report as one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.resources import files
from itertools import islice
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from plotly.offline import get_plotlyjs

from ..data.confidence import UNSURE_BELOW
from ..version import __version__
from ..web.bundle import bundle, script_hash
from .charts import TEMPLATE
from .excerpts import most_disputed
from .figures import FEW_LABELS
from .panels import consensus_panel, habits_panel
from .paper import paper_panels
from .passages import pack
from .study import Study

MOST_ANNOTATORS = 5000


def render(study: Study, figures: Mapping[str, Any], sources: Sequence[str]) -> str:
    rows = figures["annotators"]
    consensus, habits = consensus_panel(study, figures["corpus"]), habits_panel(study, rows)
    paper, disputed = paper_panels(study, rows), most_disputed(study)
    listed = [disputed, *(group for panel in paper for group in panel.excerpts.values())]
    texts = pack(study, [item.mention for group in listed for item in group])
    scripts = {"main": bundle("report/web/main.js"), "plotly": get_plotlyjs()}
    data = {
        "figures": {**figures, "annotators": dict(islice(rows.items(), MOST_ANNOTATORS))},
        "fewLabels": FEW_LABELS,
        "unsureBelow": UNSURE_BELOW,
        "firstMention": disputed[0].mention if disputed else None,
        "passages": texts.entries,
        "template": TEMPLATE,
        "panels": {
            panel.id: {"charts": list(map(asdict, panel.charts)), "backdrop": panel.backdrop}
            for panel in (consensus, habits, *paper)
        },
    }
    return _template().render(
        study=study,
        figures=figures,
        sources=sources,
        version=__version__,
        is_simulated=all(name.startswith("simulated-") for name in rows),
        annotators_left_out=max(len(rows) - MOST_ANNOTATORS, 0),
        has_replaced=any(row["replaced"] for row in rows.values()),
        consensus=consensus,
        habits=habits,
        paper=paper,
        disputed=disputed,
        texts=texts,
        data=data,
        style=_asset("report.css"),
        scripts=scripts,
        script_hashes=list(map(script_hash, scripts.values())),
    )


def _asset(name: str) -> str:
    return files(f"{__package__}.web").joinpath(name).read_text(encoding="utf-8")


def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "grouped": "{:,}".format,
        "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
        "percent": lambda value: "n/a" if value is None else f"{100 * value:.1f}",
        "decimal": lambda value: "n/a" if value is None else f"{value:.3f}",
    }
    return environment.from_string(_asset("report.html"))
