"""What each topic needs next, as SQL over its counts and its findings. None of it is stored."""

import sqlite3
import time
from typing import Any

from .config import Config
from .database import Database

ANNOTATING, AGGREGATING, REVIEWING, FINISHED = STAGES = (
    "annotating",
    "aggregating",
    "reviewing",
    "finished",
)

IS_TASK = "role = 'task' AND NOT withdrawn"
# What an export has: each text, and each task that is part of none.
IS_WHOLE = "role IN ('task', 'text') AND whole IS NULL AND NOT withdrawn"
NEEDS_ANNOTATOR = "taken < wanted"
_IS_ASSESSED = "aggregated = fingerprint"
# Its annotators have all answered, and nobody is at work on it.
_IS_IDLE = f"""
    {IS_TASK} AND done >= wanted AND taken = done
    AND questions_taken = questions_done AND reviews_taken = reviews_done
"""
# For a row of `workers`: they have not met the row of `topics`, and may take more tasks.
COULD_ANNOTATE = """
    NOT (reviewer OR paused OR left_out OR failed)
    AND NOT EXISTS (SELECT 1 FROM claims WHERE worker = workers.id AND topic = topics.id)
    AND EXISTS (SELECT 1 FROM visits WHERE worker = workers.id AND outcome IS NULL)
    AND (NOT :max_tasks OR :max_tasks > (
        SELECT count(*) FROM claims WHERE worker = workers.id AND is_work AND visit
            AND state IN ('open', 'submitted', 'late')))
"""
_SOMEBODY_IS_LEFT = f"(:recruiting OR EXISTS (SELECT 1 FROM workers WHERE {COULD_ANNOTATE}))"
# The topics that get an extra annotator: the least sure, as far as the budget goes.
GRANTED = f"""
    SELECT id FROM topics
    WHERE unsure_share > :unsure_share AND {_IS_IDLE} AND {_IS_ASSESSED} AND NOT reviews_taken
        AND done < wanted + :max_extra AND {_SOMEBODY_IS_LEFT}
    ORDER BY unsure_share DESC, id
    LIMIT max(:budget - (SELECT total(extra) FROM topics WHERE extra > 0), 0)
"""
_IS_GRANTED = f"id IN ({GRANTED})"
_IS_TO_BE_REVIEWED = f"""
    CASE :mode WHEN 'consensus' THEN {_IS_ASSESSED} AND stops > 0
        WHEN 'annotation' THEN NOT reviews_done ELSE FALSE END
"""
# An extra annotator is waited for only as long as a claim would last.
NEEDS_REVIEWER = f"""
    {_IS_IDLE} AND {_IS_TO_BE_REVIEWED} AND (answered_at < :long_ago OR NOT {_IS_GRANTED})
"""
# Nobody reviews their own work, or gets a review again that they have skipped.
MAY_REVIEW = """
    NOT EXISTS (SELECT 1 FROM claims WHERE worker = {worker} AND topic = topics.id
        AND (NOT is_review OR state = 'skipped'))
"""
COULD_REVIEW = f"reviewer AND NOT (paused OR left_out) AND {MAY_REVIEW.format(worker='workers.id')}"
# Every task, with its stage.
STAGED = f"""
    SELECT *, {_IS_GRANTED} AS granted,
        CASE WHEN done < wanted OR taken > done OR questions_taken > questions_done
                OR {_IS_GRANTED} THEN 'annotating'
            WHEN reviews_taken > reviews_done OR {_IS_TO_BE_REVIEWED} THEN 'reviewing'
            WHEN NOT {_IS_ASSESSED} AND :mode != 'annotation' THEN 'aggregating'
            ELSE 'finished' END AS stage
    FROM topics WHERE {IS_TASK}
"""


def select(db: Database, config: Config, query: str, **parameters: Any) -> sqlite3.Cursor:
    """Run a query that is made of the parts above."""
    rules = {
        "max_tasks": config.assignment.max_tasks,
        "long_ago": time.time() - 60 * config.assignment.claim_minutes,
        "unsure_share": config.consensus.unsure_share,
        "max_extra": config.consensus.max_extra,
        "budget": config.consensus.budget,
        "mode": config.review.mode,
        "recruiting": bool(config.prolific.completion_code) or config.mturk.enabled,
    }
    return db.execute(query, rules | parameters)
