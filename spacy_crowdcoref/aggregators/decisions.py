"""From scored candidate labels to one decision per mention."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .answers import CLASSES, DN, DO, NR, PR
from .ragged import group_by, maxima
from .votes import NO_TARGET, Bools, Floats, Ints, Votes, ints

# Among tied candidates. Links come first, since crowds miss more links than they invent.
_TIE_ORDER = np.argsort([DO, DN, PR, NR])
# Scores that differ only by the order of a sum are tied.
_SCORE_DECIMALS = 9


@dataclass(frozen=True)
class Candidates:
    """The distinct labels given to each mention, sorted by mention."""

    mention: Ints
    label: Ints
    target: Ints

    @property
    def joins(self) -> Bools:
        return np.asarray((self.label == DO) & (self.target >= 0))


class Alternatives(NamedTuple):
    """Rivals of the decisions, sorted by mention and then from the likeliest."""

    mention: Ints
    label: Ints
    target: Ints
    probability: Floats


_NO_ALTERNATIVES = Alternatives(ints(()), ints(()), ints(()), np.zeros(0))


@dataclass(frozen=True)
class Decisions:
    """A DO decision's single antecedent is an earlier mention, and neither NR nor PR."""

    label: Ints  # (mentions,)
    target: Ints  # (mentions,)
    confidence: Floats  # (mentions,)
    alternatives: Alternatives = _NO_ALTERNATIVES

    @classmethod
    def joined(cls, parts: Iterable["Decisions"]) -> "Decisions":
        """From consecutive parts of a batch, each with its mentions numbered from 0."""
        columns, rivals, first = [], [], 0
        for part in (undecided(0), *parts):
            own = part.alternatives
            columns.append((part.label, _shifted(part.target, first), part.confidence))
            rivals.append(
                own._replace(mention=own.mention + first, target=_shifted(own.target, first))
            )
            first += len(part.label)
        label, target, confidence = map(np.concatenate, zip(*columns, strict=True))
        alternatives = Alternatives._make(map(np.concatenate, zip(*rivals, strict=True)))
        return cls(label, target, confidence, alternatives)


def _shifted(target: Ints, by: int) -> Ints:
    return np.where(target < 0, target, target + by)


def undecided(mentions: int) -> Decisions:
    """What a mention without votes gets: an entity of its own, with confidence 0."""
    return Decisions(np.full(mentions, DN), np.full(mentions, NO_TARGET), np.zeros(mentions))


def distinct(mention: Ints, label: Ints, target: Ints) -> tuple[Candidates, Ints]:
    """The candidates among some votes, and the candidate that each vote is for."""
    lowest = target.min(initial=NO_TARGET)
    width = target.max(initial=NO_TARGET) - lowest + 1
    first, chosen = group_by((mention * CLASSES + label) * width + (target - lowest))
    return Candidates(mention[first], label[first], target[first]), chosen


def best_of_each(candidates: Candidates, eligible: Bools, *scores: Floats | Bools) -> Ints:
    """Each mention's best eligible candidate, by the first score that tells them apart."""
    left = np.flatnonzero(eligible)
    mention = candidates.mention[left]
    count = mention.max(initial=-1) + 1
    # The last key prefers the nearest antecedent, and leaves no tie.
    for key in (*scores, -_TIE_ORDER[candidates.label], candidates.target):
        if (mention[1:] != mention[:-1]).all():
            break
        value = key[left].astype(float, copy=False).round(_SCORE_DECIMALS)
        best = np.flatnonzero(value == maxima(mention, value, count)[mention])
        left, mention = left[best], mention[best]
    return left


def choose(votes: Votes, candidates: Candidates, score: Floats, confidence: Floats) -> Decisions:
    """Each mention's best candidate. A mention that is left without any stays undecided.

    DO cannot point to a mention that is itself NR or PR; the next candidate then takes its place.
    """
    joins = candidates.joins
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
