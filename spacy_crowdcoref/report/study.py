"""A crowd, its consensus and any gold, lined up once for all the parts of the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..aggregators.votes import Floats, Votes
from ..api.aggregation import run
from ..data.confidence import UNSURE_BELOW
from ..data.records import Topic, unique_topics
from ..engine.census import Census
from ..engine.settings import Settings
from ..errors import CrowdCorefError
from ..scoring.agreement.corpus import Agreement, agreement
from ..scoring.corpus import paired_topics
from .readings import Reading, Verdicts, judge, reading_of, votes_as_answers
from .weights import Weights, weigh


@dataclass(frozen=True)
class Gold:
    topics: Sequence[Topic | None]
    reading: Reading
    verdicts: Verdicts  # on the votes


@dataclass(frozen=True)
class Study:
    """All lists of topics are in the order of `votes.texts`."""

    topics: Sequence[Topic]
    results: Sequence[Topic]
    votes: Votes
    method: str
    encoder: str
    seed: int
    # The method's figures for the annotators that it was fitted on.
    reliability: dict[str, dict[str, float]]
    weights: Weights
    consensus: Reading
    confidence: Floats  # (mentions,)
    verdicts: Verdicts  # on the votes, against the consensus
    agreement: Agreement
    gold: Gold | None

    @property
    def unsure(self) -> int:
        return int((self.confidence < UNSURE_BELOW).sum())


def match_gold(gold: Sequence[Topic], topics: Sequence[Topic]) -> dict[str, Topic]:
    """Gold by the id of the crowd's topic. Gold for other topics is ignored."""
    blanks = {topic.id: Topic(topic.id, topic.tokens, clusters=()) for topic in topics}
    relevant = [topic for topic in unique_topics(gold) if topic.id in blanks] or gold
    return {blank.id: key for key, blank in paired_topics(relevant, list(blanks.values()))}


def study_of(topics: Sequence[Topic], gold: dict[str, Topic] | None, settings: Settings) -> Study:
    """Gold is looked at only after the consensus is made."""
    if not Census.of(topics).has_labels:
        raise CrowdCorefError(
            "there are no crowd labels to report on; give the topics with 'annotations' "
            "that were aggregated, not the result"
        )
    done = run(topics, settings)
    engine, prepared, votes = done.engine, done.prepared, done.prepared.votes
    if not prepared.has_labels:
        raise CrowdCorefError("no label is left to report on: all are excluded or voted out")
    ordered = [prepared.topics[position] for position in prepared.order]
    results = [done.results[position] for position in prepared.order]
    consensus = reading_of(votes, results)
    return Study(
        topics=ordered,
        results=results,
        votes=votes,
        method=engine.method,
        encoder=engine.encoder_name,
        seed=settings.seed,
        reliability=done.reliability,
        weights=weigh(engine.aggregator, votes, prepared.context),
        consensus=consensus,
        confidence=np.array([link.confidence for t in results for link in t.links or ()]),
        verdicts=judge(votes_as_answers(votes), consensus),
        agreement=agreement(ordered, set(compress(votes.annotators, votes.trusted))),
        gold=None if gold is None else _gold(votes, [gold.get(topic.id) for topic in ordered]),
    )


def _gold(votes: Votes, topics: Sequence[Topic | None]) -> Gold:
    reading = reading_of(votes, topics)
    return Gold(topics, reading, judge(votes_as_answers(votes), reading))
