"""The panels of the overview and of the annotators, which every method has."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..data.confidence import UNSURE_BELOW
from .charts import (
    ORANGE,
    Chart,
    Panel,
    annotator_scatter,
    axes,
    bar_layout,
    counted_bars,
    hatched,
    histogram,
)
from .figures import Row
from .study import Study

CLASS_NAMES = {"DN": "New", "DO": "Old", "NR": "Non-referring", "PR": "Property"}
_CONFIDENCE_BINS = 20


def consensus_panel(study: Study, counts: Mapping[str, Any]) -> Panel:
    edges = np.linspace(0, 1, _CONFIDENCE_BINS + 1).round(9)
    is_unsure = study.confidence < UNSURE_BELOW
    confidence = Chart(
        "Confidence",
        [
            histogram(study.confidence[is_unsure], edges, name="Unsure", marker=hatched(ORANGE)),
            histogram(study.confidence[~is_unsure], edges, name="Sure"),
        ],
        axes("Confidence", "Mentions") | {"barmode": "overlay", "showlegend": True},
        f"{is_unsure.mean():.1%} of the mentions are below {UNSURE_BELOW}",
    )
    classes = {f"{CLASS_NAMES[label]} ({label})": n for label, n in counts["classes"].items()}
    bars = counted_bars(classes, counts["mentions"])
    finding = ", ".join(f"{count:,} {label}" for label, count in counts["classes"].items())
    return Panel(
        "consensus",
        "The consensus",
        "Confidence is the estimated probability that a decision is right."
        if study.is_calibrated
        else "This method's confidence ranks mentions for review. It is no probability.",
        charts=[confidence, Chart("Classes", [bars], bar_layout("Mentions"), finding)],
    )


def annotators_panel(study: Study, rows: Mapping[str, Row]) -> Panel:
    def scatter(title: str, x: tuple[str, str], y: tuple[str, str], size: str = "labels") -> Chart:
        points = ((name, row[x[0]], row[y[0]], row[size]) for name, row in rows.items())
        return annotator_scatter(title, x[1], y[1], points)

    reliability = ("reliability", "Reliability")
    charts = [scatter("Missed and invented links", ("miss", "Missed"), ("invent", "Invented"))]
    if study.reliability and study.gold:
        accuracy = ("gold_accuracy", "Accuracy against gold")
        charts.append(scatter("Reliability and accuracy", reliability, accuracy, "gold_labels"))
    elif study.reliability:
        charts.append(scatter("Reliability and volume", ("labels", "Labels"), reliability))
    return Panel(
        "crowd",
        "The crowd at a glance",
        "Each point is an annotator, and its area their number of labels. Hover for the name.",
        charts=charts,
    )
