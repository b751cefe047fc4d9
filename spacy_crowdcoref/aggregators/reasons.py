"""What decided a mention, in figures that add up."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.fields import LABELS, Mention, as_mention
from ..errors import CrowdCorefError, show
from .decisions import Decisions
from .results import confidences
from .votes import Floats, Votes


@dataclass(frozen=True)
class Answer:
    """What one person said. A cluster answers with its nearest earlier mention."""

    annotator: str
    label: str
    antecedents: tuple[Mention, ...]
    trusted: bool


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """The decision or a rival, with how much speaks for it from each source."""

    label: str
    antecedents: tuple[Mention, ...]
    people: Mapping[str, float]
    resolver: float = 0.0
    prior: float = 0.0
    link_preference: float = 0.0
    # Why it could not win, whatever its total.
    ruled_out: str | None = None

    @property
    def total(self) -> float:
        return sum(self.people.values()) + self.resolver + self.prior + self.link_preference


@dataclass(frozen=True, kw_only=True)
class Reasons:
    topic: str
    mention: Mention
    confidence: float
    answers: tuple[Answer, ...]
    # The decision, and then its rivals from the highest total down.
    candidates: tuple[Candidate, ...]
    # What the figures mean in this method.
    meaning: str

    def to_dict(self) -> dict[str, Any]:
        def plain(part: Answer | Candidate) -> dict[str, Any]:
            return vars(part) | {"antecedents": list(map(list, part.antecedents))}

        return vars(self) | {
            "mention": list(self.mention),
            "answers": list(map(plain, self.answers)),
            "candidates": [plain(own) | {"total": own.total} for own in self.candidates],
        }


# From a mention's number to its candidates, in any order.
Weigh = Callable[[int], Sequence[Candidate]]


class Explanation:
    """The reasons for any mention of a batch."""

    def __init__(self, votes: Votes, decisions: Decisions, weigh: Weigh, meaning: str) -> None:
        self._votes, self._decisions, self._weigh, self._meaning = votes, decisions, weigh, meaning
        self._confidences = confidences(votes, decisions)
        self._place = {text.id: place for place, text in enumerate(votes.texts)}

    def of(self, topic: str, mention: Sequence[int]) -> Reasons:
        votes, decisions, span = self._votes, self._decisions, as_mention(mention)
        number = self._number(topic, span)
        decided = LABELS[decisions.label[number]], votes.antecedent_spans(decisions.target[number])
        candidates = {(own.label, own.antecedents): own for own in self._weigh(number)}
        unsaid = Candidate(label=decided[0], antecedents=decided[1], people={})
        decision = replace(candidates.pop(decided, unsaid), ruled_out=None)
        answers = [
            Answer(
                annotator=votes.annotators[votes.annotator[vote]],
                label=LABELS[votes.label[vote]],
                antecedents=votes.antecedent_spans(votes.target[vote]),
                trusted=bool(votes.trusted[votes.annotator[vote]]),
            )
            for vote in _votes_on(votes, number)
        ]
        return Reasons(
            topic=topic,
            mention=span,
            confidence=float(self._confidences[number]),
            answers=tuple(sorted(answers, key=lambda answer: answer.annotator)),
            candidates=(decision, *sorted(candidates.values(), key=lambda own: -own.total)),
            meaning=self._meaning,
        )

    def _number(self, topic: str, span: Mention) -> int:
        if topic not in self._place:
            raise CrowdCorefError(f"there is no topic {show(topic)}")
        place = self._place[topic]
        mentions = self._votes.texts[place].mentions
        number = bisect_left(mentions, span)
        if number == len(mentions) or mentions[number] != span:
            raise CrowdCorefError(
                f"topic {show(topic)}: span {show(span)} is not among the result's mentions"
            )
        return int(self._votes.topic_starts[place]) + number


def by_vote_weights(votes: Votes, weights: Floats) -> Weigh:
    """Each distinct answer as a candidate, with the weights of those who gave it."""

    def weigh(mention: int) -> list[Candidate]:
        people: dict[tuple[int, int], dict[str, float]] = {}
        for vote in _votes_on(votes, mention):
            backers = people.setdefault((votes.label[vote], votes.target[vote]), {})
            backers[votes.annotators[votes.annotator[vote]]] = float(weights[vote])
        return [
            Candidate(label=LABELS[label], antecedents=votes.antecedent_spans(target), people=own)
            for (label, target), own in people.items()
        ]

    return weigh


def _votes_on(votes: Votes, mention: int) -> range:
    return range(*np.searchsorted(votes.mention, [mention, mention + 1]))
