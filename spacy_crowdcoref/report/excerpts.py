"""Single mentions in their context, and which ones are the most disputed."""

from dataclasses import dataclass

import numpy as np

from ..aggregators.answers import DO
from ..aggregators.decisions import Candidates, distinct
from ..aggregators.ragged import sums
from ..aggregators.votes import NO_TARGET, Floats, Ints
from ..web.display import plain_text
from .study import Study

MOST_DISPUTED = 100
_CONTEXT_TOKENS = 6
_MOST_CHARACTERS = 60


@dataclass(frozen=True)
class Excerpt:
    mention: int
    topic: str
    before: str
    text: str
    after: str
    note: str


def clipped(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 1] + "…"


def excerpt(study: Study, mention: int, note: str = "") -> Excerpt:
    position = int(np.searchsorted(study.votes.topic_starts, mention, side="right")) - 1
    topic = study.topics[position]
    start, end = study.votes.texts[position].mentions[mention - study.votes.topic_starts[position]]
    text = plain_text(topic, start, end)
    before = plain_text(topic, max(start - _CONTEXT_TOKENS, 0), start)
    after = plain_text(topic, end, min(end + _CONTEXT_TOKENS, len(topic.tokens)))
    return Excerpt(
        int(mention),
        clipped(topic.id),
        clipped(before[::-1])[::-1],
        clipped(text.rstrip()),
        clipped(" " * text.endswith(" ") + after),
        note,
    )


def distinct_answers(study: Study) -> tuple[Candidates, Ints]:
    """Each mention's answers, and each vote's. A DO's target is an entity of the consensus."""
    votes = study.votes
    target = np.where(votes.label == DO, votes.target, NO_TARGET)
    entity = np.where(target >= 0, study.consensus.entity[np.maximum(target, 0)], target)
    return distinct(votes.mention, votes.label, entity)


def entropy(mention: Ints, counts: Ints, mentions: int) -> Floats:
    """Of each mention's answers, in nats, from how often each answer was given."""
    share = counts / np.bincount(mention, counts)[mention]
    return sums(mention, share * np.log(1 / share), mentions)


def most_disputed(study: Study) -> list[Excerpt]:
    """By the entropy of the answers, and then the least confident first."""
    votes = study.votes
    answers, chosen = distinct_answers(study)
    spread = entropy(answers.mention, np.bincount(chosen), votes.mention_count).round(9)
    ranking = np.lexsort((study.confidence, -spread))[:MOST_DISPUTED]
    kinds, given = np.bincount(answers.mention), votes.per_mention()
    agreeing = np.bincount(votes.mention[study.verdicts.right], minlength=votes.mention_count)
    return [
        excerpt(study, m, f"{kinds[m]} answers, {agreeing[m]} of {given[m]} agree")
        for m in ranking[spread[ranking] > 0]
    ]
