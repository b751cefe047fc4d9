"""Which spans are the most disputed, and where each annotator differs from a reference."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..aggregators.answers import DO
from ..aggregators.decisions import distinct
from ..aggregators.ragged import sums
from ..aggregators.votes import NO_TARGET, Floats, Ints, ints
from .judging import Verdicts
from .study import Place, Study


@dataclass(frozen=True)
class Differences:
    """The places where one annotator differs. Each list has the most telling first."""

    # From the consensus: in the order of the disputes, and with the surest consensus first.
    disputes: list[Place]
    consensus: list[Place]
    # First those where the consensus differs from the annotator too.
    gold: list[Place]


def entropy(mention: Ints, counts: Ints, mentions: int) -> Floats:
    """Of each mention's answers, in nats, from how often each answer was given."""
    share = counts / np.bincount(mention, counts)[mention]
    return sums(mention, share * np.log(1 / share), mentions)


class Disputes:
    """Spans are numbered as in the votes, and those that were voted out come after these."""

    def __init__(self, study: Study) -> None:
        self._study = study
        votes = study.votes
        self._places: list[Place] = [
            (position, *span) for position, text in enumerate(votes.texts) for span in text.mentions
        ]
        # The spans on whose being a mention each annotator was outvoted.
        self._outvoted: dict[str, list[int]] = defaultdict(list)
        # Links to one entity are one answer.
        target = np.where(votes.label == DO, votes.target, NO_TARGET)
        entity = np.where(target >= 0, study.consensus.entity[np.maximum(target, 0)], target)
        answers, chosen = distinct(votes.mention, votes.label, entity)
        span, count = ints(self._count_span_votes()).reshape(-1, 2).T
        spread = entropy(
            np.concatenate([answers.mention, span]),
            np.concatenate([np.bincount(chosen), count]),
            len(self._places),
        ).round(9)
        # The vote on a span has no confidence of its own, and ranks as an even one.
        self._confidence = np.full(len(self._places), 0.5)
        self._confidence[: votes.mention_count] = study.confidence
        ranking = np.lexsort((self._confidence, -spread))
        self._rank = np.argsort(ranking)
        self._ranking = ranking[spread[ranking] > 0]

    def _count_span_votes(self) -> Iterator[int]:
        """A span's number and a count in turn, for each answer that is no vote on a link."""
        votes = self._study.votes
        for position, span_votes in enumerate(self._study.span_votes):
            first, mentions = int(votes.topic_starts[position]), votes.texts[position].mentions
            numbers = {span: n for n, span in enumerate(mentions, first)} if span_votes else {}
            for span, vote in span_votes.items():
                if vote.is_kept:
                    number, counts = numbers[span], [len(vote.against)]
                    losers = list(vote.against)
                else:
                    number, counts = len(self._places), [len(vote.against), len(vote.marked)]
                    losers = list(vote.marked)
                    self._places.append((position, *span))
                for name in losers:
                    self._outvoted[name].append(number)
                for count in filter(None, counts):
                    yield from (number, count)

    def ranked(self) -> list[Place]:
        """By the entropy of the answers, and then the least confident first."""
        return self._at(self._ranking)

    def by_annotator(self) -> dict[str, Differences]:
        study = self._study
        consensus = self._wrong(study.verdicts)
        gold = self._wrong(study.gold.verdicts) if study.gold else {}
        differences = {}
        for name in {*consensus, *self._outvoted}:
            own = ints([*consensus.get(name, ()), *self._outvoted.get(name, ())])
            against_gold = ints(gold.get(name, ()))
            # Where the whole crowd differs from gold, the cause is often the guidelines.
            is_alone = np.isin(against_gold, own)
            differences[name] = Differences(
                disputes=self._at(own[np.argsort(self._rank[own])]),
                consensus=self._surest_first(own),
                gold=self._surest_first(against_gold[is_alone]) + self._at(against_gold[~is_alone]),
            )
        return differences

    def _wrong(self, verdicts: Verdicts) -> dict[str, list[int]]:
        votes, wrong = self._study.votes, verdicts.judged & ~verdicts.right
        mentions: list[list[int]] = [[] for _ in votes.annotators]
        pairs = zip(votes.annotator[wrong].tolist(), votes.mention[wrong].tolist(), strict=True)
        for annotator, mention in pairs:
            mentions[annotator].append(mention)
        return dict(zip(votes.annotators, mentions, strict=True))

    def _surest_first(self, numbers: Ints) -> list[Place]:
        return self._at(numbers[np.lexsort((numbers, -self._confidence[numbers]))])

    def _at(self, numbers: Ints) -> list[Place]:
        return [self._places[number] for number in numbers.tolist()]
