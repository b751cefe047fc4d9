"""Topics from rows of votes, for the formats that hold labels but no text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...data.fields import Mention
from ...data.merging import in_text_order
from ...data.records import Annotation, Link, Topic
from ...data.source import NAMES, PLACEHOLDERS, SOURCE
from ...errors import CrowdCorefError, at, show

# A mention's span, or its id.
Reference = Mention | str

REJECTED = "REJECTED"


class Vote(NamedTuple):
    line: int
    # None for the topic's own chains: gold, or a result.
    annotator: str | None
    mention: Reference
    label: str = ""
    antecedents: tuple[Reference, ...] = ()
    cluster: str = ""
    confidence: float | None = None
    text: str = ""


def to_topic(name: str, votes: Sequence[Vote], *, unnamed: bool) -> Topic:
    """`unnamed` says that the name is only the file's."""
    references = [r for vote in votes for r in (vote.mention, *vote.antecedents)]
    ids = in_text_order(r for r in references if isinstance(r, str))
    spans: dict[Reference, Mention] = {r: r for r in references if not isinstance(r, str)}
    spans |= {mention: (place, place + 1) for place, mention in enumerate(ids)}
    by_annotator: dict[str | None, list[Vote]] = defaultdict(list)
    for vote in votes:
        by_annotator[vote.annotator].append(vote)
    own = _answers(by_annotator.pop(None), spans) if None in by_annotator else {}
    own.pop("rejected", None)
    answers = {str(annotator): _answers(rows, spans) for annotator, rows in by_annotator.items()}
    # People who give spans choose them. Only an id, or a bare antecedent, must have been offered.
    # Gold has no say in that, since the methods read the offered mentions.
    crowd = [vote for vote in votes if vote.annotator is not None]
    voted = {spans[vote.mention] for vote in crowd if vote.label.upper() != REJECTED}
    used = voted.union(spans[antecedent] for vote in crowd for antecedent in vote.antecedents)
    offered = tuple(used) if used and (ids or used != voted) else None
    with at(f"line {votes[0].line}"):
        return Topic(
            name,
            tuple(ids) or _placeholders(votes, max(end for _, end in spans.values())),
            mentions=offered,
            annotations=tuple(Annotation(who, **fields) for who, fields in answers.items()),
            **own,
            extra={
                SOURCE: {
                    "format": "table",
                    "tokens": NAMES if ids else PLACEHOLDERS,
                    "unnamed": unnamed,
                }
            },
        )


def _answers(votes: Sequence[Vote], spans: Mapping[Reference, Mention]) -> dict[str, Any]:
    seen: dict[Reference, Vote] = {}
    clusters: dict[str, list[Mention]] = defaultdict(list)
    links, rejected = [], []
    for vote in votes:
        first = seen.setdefault(vote.mention, vote)
        if first[1:-1] != vote[1:-1]:
            raise CrowdCorefError(
                f"line {vote.line}: mention {show(vote.mention)} has another answer by the same "
                f"annotator on line {first.line}; keep one"
            )
        if first is not vote:
            continue
        span = spans[vote.mention]
        if vote.label.upper() == REJECTED:
            rejected.append(span)
            continue
        if vote.cluster:
            clusters[vote.cluster].append(span)
        if vote.label:
            with at(f"line {vote.line}"):
                antecedents = tuple(spans[antecedent] for antecedent in vote.antecedents)
                links.append(Link(span, vote.label, antecedents, confidence=vote.confidence))
    return {
        "clusters": tuple(map(tuple, clusters.values())) if clusters else None,
        "links": tuple(links) if links or not clusters else None,
        "rejected": tuple(rejected),
    }


def _placeholders(votes: Sequence[Vote], size: int) -> tuple[str, ...]:
    """`_` for every token but those that a `text` column gives."""
    tokens = ["_"] * size
    for vote in votes:
        start, end = vote.mention if isinstance(vote.mention, tuple) else (0, 0)
        if len(words := vote.text.split()) == end - start:
            tokens[start:end] = words
    return tuple(tokens)
