"""From scored candidate labels to one decision per mention, and from decisions to records."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..data.fields import LABELS
from ..data.records import Link
from .answers import CLASSES, DN, DO, NR, PR
from .votes import NO_TARGET, Bools, Floats, Ints, Votes

# Among tied candidates. Links come first, since crowds miss more links than they invent.
_TIE_ORDER = np.argsort([DO, DN, PR, NR])
# Scores that differ only by the order of a sum are tied.
_SCORE_DECIMALS = 9
_CONFIDENCE_DECIMALS = 4


@dataclass(frozen=True)
class Candidates:
    """The distinct labels given to each mention, sorted by mention."""

    mention: Ints
    label: Ints
    target: Ints


@dataclass(frozen=True)
class Decisions:
    label: Ints  # (mentions,)
    target: Ints  # (mentions,)
    confidence: Floats  # (mentions,)


def undecided(mentions: int) -> Decisions:
    """What a mention without votes gets: an entity of its own, with confidence 0."""
    return Decisions(np.full(mentions, DN), np.full(mentions, NO_TARGET), np.zeros(mentions))


def distinct(mention: Ints, label: Ints, target: Ints) -> tuple[Candidates, Ints]:
    """The candidates among some votes, and the candidate that each vote is for."""
    lowest = target.min(initial=NO_TARGET)
    width = target.max(initial=NO_TARGET) - lowest + 1
    keys = (mention * CLASSES + label) * width + (target - lowest)
    _, first, chosen = np.unique(keys, return_index=True, return_inverse=True)
    return Candidates(mention[first], label[first], target[first]), chosen


def best_of_each(candidates: Candidates, eligible: Bools, *scores: Floats | Bools) -> Ints:
    """Each mention's best eligible candidate, by the first score that tells them apart."""
    ranking = np.lexsort(
        (
            -candidates.target,  # the nearest antecedent first
            _TIE_ORDER[candidates.label],
            *(-score.astype(float).round(_SCORE_DECIMALS) for score in reversed(scores)),
            candidates.mention,
        )
    )
    ranking = ranking[eligible[ranking]]
    return ranking[np.diff(candidates.mention[ranking], prepend=-1) > 0]


def choose(votes: Votes, candidates: Candidates, score: Floats, confidence: Floats) -> Decisions:
    """Each mention's best candidate. A mention that is left without any stays undecided.

    DO cannot point to a mention that is itself NR or PR; the next candidate then takes its place.
    """
    joins = (candidates.label == DO) & (candidates.target >= 0)
    eligible = np.ones(len(joins), dtype=bool)
    while True:
        best = best_of_each(candidates, eligible, score)
        decisions, mentions = undecided(votes.mention_count), candidates.mention[best]
        decisions.label[mentions] = candidates.label[best]
        dangling = joins & np.isin(decisions.label[np.maximum(candidates.target, 0)], (NR, PR))
        if not dangling[best].any():
            decisions.target[mentions] = candidates.target[best]
            decisions.confidence[mentions] = confidence[best]
            return decisions
        eligible &= ~dangling


def links_by_topic(votes: Votes, decisions: Decisions) -> Iterator[tuple[Link, ...]]:
    spans = [span for text in votes.texts for span in text.mentions]
    labels, targets = decisions.label.tolist(), decisions.target.tolist()
    confidences = (decisions.confidence * votes.support).clip(0, 1).tolist()
    for start, end in zip(votes.topic_starts[:-1], votes.topic_starts[1:], strict=True):
        yield tuple(
            Link(
                spans[mention],
                LABELS[labels[mention]],
                tuple(spans[antecedent] for antecedent in votes.antecedents(targets[mention])),
                confidence=round(confidences[mention], _CONFIDENCE_DECIMALS),
            )
            for mention in range(start, end)
        )
