"""Each annotator's answers as they were given: on their own spans, with their own antecedents."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..data.alignment import align
from ..data.fields import Mention
from ..data.records import Topic
from ..data.reviews import is_kept, reviewed_annotator, with_kept_links, without_reviewed
from ..data.views import links_of

# Beside the four labels: the annotator rejected the span; read around it and did not mark it; or
# named it only as another mention's antecedent.
REJECTED, UNMARKED, NAMED = "rejected", "unmarked", "named"


class Given(NamedTuple):
    span: Mention
    label: str
    antecedents: tuple[Mention, ...] = ()


@dataclass(frozen=True)
class SpanVote:
    """As `alignment.SpanVote`, with the annotators' names."""

    # Each annotator's own span.
    marked: Mapping[str, Mention]
    # Those spans, and the offered one even if everybody changed it.
    spans: Sequence[Mention]
    against: Sequence[str]
    is_kept: bool


def span_votes_of(topic: Topic, trusted: Collection[str]) -> dict[Mention, SpanVote]:
    """By the span under which the page shows it. Empty if nobody disputed any span."""
    voting = _voting(topic, trusted)
    names = [annotation.annotator for annotation in voting.annotations]
    alignment = align(voting, trusted)
    return {
        vote.span: SpanVote(
            marked={names[n]: span for span, who in vote.marked.items() for n in sorted(who)},
            spans=sorted(vote.marked),
            against=sorted(names[n] for n in vote.against),
            is_kept=vote.span in alignment.index,
        )
        for vote in alignment.span_votes
    }


def _voting(topic: Topic, trusted: Collection[str]) -> Topic:
    return with_kept_links(without_reviewed(topic), trusted)


class GivenAnswers:
    """One topic's answers. Spans that were taken to be one mention are listed under that one."""

    def __init__(
        self, topic: Topic, span_votes: Mapping[Mention, SpanVote], trusted: Collection[str]
    ) -> None:
        self._listed_under = {s: span for span, vote in span_votes.items() for s in vote.spans}
        self.by_span: dict[Mention, dict[str, list[Given]]] = defaultdict(dict)
        # The links of the consensus that a reviewer merely left standing.
        self.left_standing: set[tuple[str, Mention]] = set()
        # Whose review took each annotator's place.
        self.reviewers = {
            reviewed: annotation.annotator
            for annotation in topic.annotations
            if (reviewed := reviewed_annotator(annotation)) not in (None, annotation.annotator)
        }
        annotations = {a.annotator: a for a in topic.annotations}
        annotations |= {a.annotator: a for a in _voting(topic, trusted).annotations}
        for name, annotation in annotations.items():
            for link in links_of(annotation):
                self._add(name, Given(link.mention, link.label, link.antecedents))
                if is_kept(link):
                    self.left_standing.add((name, self.listed_under(link.mention)))
            for span in annotation.rejected:
                self._add(name, Given(span, REJECTED))
        for span, vote in span_votes.items():
            people = self.by_span[span]
            for name in vote.against:
                people.setdefault(name, [Given(span, UNMARKED)])
            for name, own in vote.marked.items() if vote.against else ():
                people.setdefault(name, [Given(own, NAMED)])

    def listed_under(self, span: Mention) -> Mention:
        return self._listed_under.get(span, span)

    def _add(self, name: str, given: Given) -> None:
        self.by_span[self.listed_under(given.span)].setdefault(name, []).append(given)
