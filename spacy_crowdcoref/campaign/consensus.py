"""Closing the loop: what aggregation says of each topic, and what the campaign does about it."""

import json
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..data.records import Topic
from .config import Config
from .database import Database, put_setting, reading, scalar
from .labels import labelled_topics

# The setting that holds when the last aggregation ended.
AGGREGATED_AT = "aggregated_at"


class Finding(NamedTuple):
    topic: int
    revision: int
    unsure: int = 0
    unsure_share: float = 0.0
    # JSON: the consensus, and the mentions at which its review stops.
    dispute: str | None = None


def is_stale(db: Database) -> bool:
    return bool(scalar(db, "SELECT 1 FROM topics WHERE aggregated != revision"))


def assess(db: Database, config: Config) -> tuple[dict[str, float], list[Finding]]:
    """Each worker's reliability, and the findings, the least sure first. Only reads."""
    with reading(db):
        crowd = labelled_topics(db)
        touched = db.execute("SELECT name, id, revision FROM topics WHERE revision").fetchall()
    results, reliability = {}, {}
    if crowd:
        from ..api.aggregation import aggregate

        consensus = aggregate(crowd)
        results = {result.id: result for result in consensus}
        reliability = {name: row["reliability"] for name, row in consensus.reliability.items()}
    findings = [_finding(config, results.get(name), *place) for name, *place in touched]
    return reliability, sorted(findings, key=lambda finding: -finding.unsure_share)


def _finding(config: Config, result: Topic | None, topic: int, revision: int) -> Finding:
    links = result.links or () if result else ()
    ranked = sorted((link.confidence or 0, link.mention) for link in links)
    unsure = [mention for confidence, mention in ranked if confidence < config.consensus.confidence]
    if result is None or not unsure:
        return Finding(topic, revision)
    chains = {k: v for k, v in result.to_dict().items() if k in ("mentions", "clusters", "links")}
    dispute = {"consensus": chains, "stops": sorted(unsure[: config.review.max_mentions])}
    return Finding(topic, revision, len(unsure), len(unsure) / len(links), json.dumps(dispute))


def record_findings(db: Database, config: Config, findings: Iterable[Finding]) -> None:
    budget = config.consensus.budget - scalar(db, "SELECT total(extra) FROM topics")
    for finding in findings:
        db.execute(
            """
            UPDATE topics SET aggregated = :revision, unsure = :unsure, unsure_share = :unsure_share
            WHERE id = :topic
            """,
            finding._asdict(),
        )
        db.execute(
            """
            UPDATE records SET dispute = :dispute WHERE topic = :topic AND dispute IS NOT :dispute
            """,
            finding._asdict(),
        )
        if budget > 0 and finding.unsure_share > config.consensus.unsure_share:
            budget -= _grant_annotator(db, config, finding.topic)


def _grant_annotator(db: Database, config: Config, topic: int) -> bool:
    """Unless labels are still due, a review has begun, or there is nobody left to ask."""
    granted = db.execute(
        """
        UPDATE topics SET extra = extra + 1, extra_granted_at = :now
        WHERE id = :topic AND aggregated = revision AND done = :annotators + extra
            AND extra < :most AND NOT reviews_taken
            AND (:recruiting OR EXISTS (
                SELECT 1 FROM workers
                WHERE NOT (reviewer OR paused OR left_out) AND qualified IS NOT 0
                    AND id NOT IN (SELECT worker FROM claims WHERE topic = :topic)))
        """,
        {
            "topic": topic,
            "now": time.time(),
            "annotators": config.assignment.annotators,
            "most": config.consensus.max_extra,
            "recruiting": bool(config.prolific.completion_code) or config.mturk.enabled,
        },
    )
    return granted.rowcount > 0


def record_reliability(db: Database, reliability: Mapping[str, float]) -> None:
    db.execute("UPDATE workers SET reliability = NULL")
    rows = [(value, name) for name, value in reliability.items()]
    db.executemany("UPDATE workers SET reliability = ? WHERE name = ?", rows)
    put_setting(db, AGGREGATED_AT, str(time.time()))
