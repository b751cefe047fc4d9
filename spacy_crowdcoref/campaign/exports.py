"""What leaves a campaign: its chains, its annotations, and the sheet for paying its workers."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ..data.records import Topic
from ..errors import CrowdCorefError, warn
from ..formats.common.files import replacing
from ..formats.common.sheets import write_rows
from . import overview
from .database import Database, reading
from .folder import Campaign
from .labels import labelled_topics
from .workers import PLATFORMS

# One row for each visit, since a platform pays each session apart.
_PAY = """
    SELECT workers.*, study, session, outcome, started_at,
        count(*) FILTER (WHERE NOT is_work) AS onboarding_steps,
        count(*) FILTER (WHERE kind IN ('annotation', 'gold')) AS tasks,
        count(*) FILTER (WHERE kind IN ('review', 'settlement')) AS reviews,
        total(mentions) FILTER (WHERE is_work) AS mentions,
        total(active_seconds) FILTER (WHERE NOT is_work) AS onboarding_seconds,
        total(active_seconds) AS active_seconds,
        max(submitted_at) AS last_submitted_at
    FROM visits JOIN workers ON workers.id = visits.worker
    LEFT JOIN claims ON visit = visits.id AND submitted_at
    GROUP BY visits.id ORDER BY workers.id, visits.id
"""
_PAY_COLUMNS = (
    *("worker", "source", "platform_id", "study", "session", "status", "outcome"),
    *("onboarding_steps", "tasks", "reviews", "mentions", "onboarding_minutes", "active_minutes"),
    *("joined", "last_submission"),
)


def annotations(campaign: Campaign, *, pseudonyms: bool = False) -> list[Topic]:
    with campaign.connected() as db, reading(db):
        crowd = labelled_topics(db, pseudonyms=pseudonyms)
        progress = overview.progress(db, campaign.config)
    if not crowd:
        raise CrowdCorefError(f"{campaign.path}: no task has been annotated yet")
    total, stages = progress["topics"], progress["stages"]
    if len(crowd) < total:
        warn(f"{total - len(crowd)} of {total} topics have no annotation yet, and are left out")
    if waiting := len(crowd) - stages["finished"] - stages["aggregating"]:
        warn(f"{waiting} of the exported topics still wait for an annotator or a reviewer")
    return crowd


def chains(campaign: Campaign) -> list[Topic]:
    """A fresh aggregation of all that has come in. It names no worker."""
    from ..api.aggregation import aggregate

    return aggregate(annotations(campaign))


def write_pay(campaign: Campaign, path: Path, *, pseudonyms: bool = False) -> None:
    with campaign.connected() as db, replacing(path) as draft:
        # With a byte-order mark, Excel reads the names as UTF-8.
        write_rows(draft, [_PAY_COLUMNS, *_pay_rows(db, pseudonyms)], ",", "utf-8-sig")


def _pay_rows(db: Database, pseudonyms: bool) -> Iterator[Sequence[object]]:
    for row in db.execute(_PAY):
        on_platform = row["source"] in PLATFORMS and not pseudonyms
        yield (
            row["pseudonym" if pseudonyms else "name"],
            row["source"],
            *(
                value if on_platform else ""
                for value in (row["name"].partition(":")[2], row["study"], row["session"])
            ),
            overview.status(row),
            row["outcome"] or "",
            *(int(row[name]) for name in ("onboarding_steps", "tasks", "reviews", "mentions")),
            *(round(row[name] / 60, 2) for name in ("onboarding_seconds", "active_seconds")),
            *(_time(row[name]) for name in ("started_at", "last_submitted_at")),
        )


def _time(seconds: float | None) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else ""
