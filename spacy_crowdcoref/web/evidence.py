"""An annotator's answers beside the consensus or gold, laid out as JSON for evidence.js."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ..data.confidence import UNSURE_BELOW
from ..data.fields import DN, DO, NR, PR, Mention
from ..data.records import Annotation, Link, Topic, labelled, named
from ..data.speakers import turns_of
from ..data.views import clusters_of, links_of
from .display import documents_in, pieces, plain_text

# Beside the four labels: a span that is no mention, and one that stands in place of another.
REJECTED, MOVED = "rejected", "moved"

_WORDS_AROUND = 6


class Decision(NamedTuple):
    label: str
    # The antecedents, or the span that a moved mention took the place of.
    others: tuple[Mention, ...] = ()


class Disagreement(NamedTuple):
    mention: Mention
    given: Decision
    expected: Decision
    # The mentions in the chains that it bears on, times the reference's confidence.
    weight: float


class Verdict(NamedTuple):
    # The annotator's decisions that the reference can judge.
    judged: int
    # The worst first.
    disagreements: list[Disagreement]


def judge(answer: Annotation, reference: Topic) -> Verdict:
    """Links to different mentions of one entity agree. What partial gold omits is not judged."""
    expected = {link.mention: link for link in links_of(reference)}
    chains = {span: chain for chain in clusters_of(reference) for span in chain}
    moved = _moved(answer, expected)
    given = _decisions(answer, expected, chains, moved)
    # An annotator who did not see an entity's earlier mentions rightly calls the next one new.
    seen = expected if answer.clusters is None else given
    found = []
    for span, decision in given.items():
        chain, link = chains.get(span, (span,)), expected[span]
        wanted = Decision(link.label, link.antecedents)
        if link.label in (DN, DO) and len(link.antecedents) < 2:
            earlier = tuple(other for other in chain if other < span and other in seen)
            wanted = Decision(DO, earlier[:1]) if earlier else Decision(DN)
        if _by_entity(decision, chains) != _by_entity(wanted, chains):
            size = len({*chain, *(s for other in decision.others for s in chains.get(other, ()))})
            confidence = 1.0 if link.confidence is None else link.confidence
            found.append(Disagreement(span, decision, wanted, round(size * confidence, 2)))
    for span, original in moved.items():
        found.append(Disagreement(original, Decision(MOVED, (span,)), Decision(MOVED), 0.5))
    return Verdict(len(given) + len(moved), sorted(found, key=lambda d: (-d.weight, d.mention)))


def _moved(answer: Annotation, expected: Collection[Mention]) -> dict[Mention, Mention]:
    """Each span that the reference lacks, with the unanswered mention that it overlaps most."""
    spans = set(labelled(answer))
    free = set(expected) - spans - set(answer.rejected)
    moved = {}
    for span in sorted(spans.difference(expected)):
        shared = {other: min(span[1], other[1]) - max(span[0], other[0]) for other in sorted(free)}
        best = max(shared, key=shared.__getitem__, default=None)
        if best is not None and shared[best] > 0:
            moved[span] = best
            free.remove(best)
    return moved


def _decisions(
    answer: Annotation,
    expected: Collection[Mention],
    chains: Mapping[Mention, tuple[Mention, ...]],
    moved: Mapping[Mention, Mention],
) -> dict[Mention, Decision]:
    """The answer over the reference's mentions alone."""

    def known(spans: Collection[Mention]) -> list[Mention]:
        return sorted(s for s in (moved.get(span, span) for span in spans) if s in expected)

    decisions = dict.fromkeys(known(answer.rejected), Decision(REJECTED))
    for cluster in map(known, answer.clusters or ()):
        # Only an entity's first mention in a cluster is blamed for being there, so that one stray
        # mention does not make the next one wrong too.
        firsts: dict[Mention, Mention] = {}
        for span in cluster:
            first = firsts.setdefault(chains.get(span, (span,))[0], span)
            antecedent = cluster[0] if first == span else first
            decisions[span] = Decision(DN) if antecedent == span else Decision(DO, (antecedent,))
    for link in answer.links or ():
        antecedents = tuple(known(link.antecedents))
        if antecedents or link.label != DO:
            decisions.update(
                dict.fromkeys(known([link.mention]), Decision(link.label, antecedents))
            )
    return decisions


def _by_entity(
    decision: Decision, chains: Mapping[Mention, tuple[Mention, ...]]
) -> tuple[str, set[Mention]]:
    others = decision.others if decision.label == DO else ()
    return decision.label, {chains.get(span, (span,))[0] for span in others}


def comparison(text: Topic, answer: Annotation, reference: Topic | None) -> dict[str, Any]:
    """What `drawComparison` shows. Chains that are alike have one number on both sides."""
    if reference is None:
        return {"answer": _layout(text, answer, _numbered(answer)), "reference": None, "rows": []}
    numbers = _numbered(reference)
    disagreements = judge(answer, reference).disagreements
    return {
        "answer": _layout(text, answer, _numbered_like(answer, numbers)),
        "reference": _layout(text, reference, numbers),
        "rows": [described(text, disagreement) for disagreement in disagreements],
    }


def chains(result: Topic, *, unsure_below: float = UNSURE_BELOW) -> dict[str, Any]:
    """What `drawChains` shows."""
    return _layout(result, result, _numbered(result), unsure_below)


def described(text: Topic, disagreement: Disagreement) -> dict[str, Any]:
    """A disagreement in the text's own words, as `disagreementRow` takes it."""

    def decision(made: Decision) -> dict[str, Any]:
        words = [plain_text(text, *span).strip() for span in made.others]
        return {"label": made.label, "spans": made.others, "words": words}

    start, end = disagreement.mention
    words = plain_text(text, start, end)
    after = plain_text(text, end, min(end + _WORDS_AROUND, len(text.tokens)))
    return {
        "span": disagreement.mention,
        "before": plain_text(text, max(start - _WORDS_AROUND, 0), start),
        "words": words.rstrip(),
        "after": " " * words.endswith(" ") + after,
        "given": decision(disagreement.given),
        "expected": decision(disagreement.expected),
        "weight": disagreement.weight,
    }


def _long_chains(record: Annotation | Topic) -> Iterator[tuple[Mention, ...]]:
    return (cluster for cluster in clusters_of(record) if len(cluster) > 1)


def _numbered(record: Annotation | Topic) -> dict[Mention, int]:
    return {span: n for n, chain in enumerate(_long_chains(record), 1) for span in chain}


def _numbered_like(answer: Annotation, reference: Mapping[Mention, int]) -> dict[Mention, int]:
    own = list(_long_chains(answer))
    shared = Counter(
        (n, reference[s]) for n, chain in enumerate(own) for s in chain if s in reference
    )
    numbers: dict[int, int] = {}
    for (place, number), _ in shared.most_common():
        # An answer to single questions is in pieces, of which several may be one entity.
        if place not in numbers and (answer.clusters is None or number not in numbers.values()):
            numbers[place] = number
    unmatched = [place for place in range(len(own)) if place not in numbers]
    first_free = max(reference.values(), default=0) + 1
    numbers |= {place: number for number, place in enumerate(unmatched, first_free)}
    return {span: numbers[place] for place, chain in enumerate(own) for span in chain}


def _layout(
    text: Topic,
    record: Annotation | Topic,
    numbers: Mapping[Mention, int],
    unsure_below: float = UNSURE_BELOW,
) -> dict[str, Any]:
    rejected = set(record.rejected if isinstance(record, Annotation) else ())
    spans = dict(enumerate(sorted(named(record) | rejected)))
    links = {link.mention: link for link in record.links or ()}

    def mention(span: Mention) -> dict[str, Any]:
        link = links.get(span) or Link(span, DN)
        return {
            "span": span,
            "chain": numbers.get(span, 0),
            "label": REJECTED if span in rejected else link.label * (link.label in (NR, PR)),
            "confidence": link.confidence,
            "unsure": link.confidence is not None and link.confidence < unsure_below,
        }

    return {
        "blocks": blocks(text, spans, 0, len(text.tokens)),
        "mentions": list(map(mention, spans.values())),
    }


def blocks(text: Topic, spans: Mapping[int, Mention], start: int, end: int) -> list[dict[str, Any]]:
    """A range of tokens as paragraphs, one for each document and each speaker's turn."""
    turns = turns_of(text)
    starts = [turn.start for turn in turns]
    laid = []
    for name, first, last in documents_in(text, start, end):
        cuts = [first, *starts[bisect_right(starts, first) : bisect_left(starts, last)], last]
        for left, right in pairwise(cuts):
            turn = bisect_right(starts, left) - 1
            laid.append(
                {
                    "document": name if left == first else None,
                    "speaker": turns[turn].speaker if turn >= 0 else None,
                    "pieces": pieces(text, spans, left, right),
                }
            )
    return laid
