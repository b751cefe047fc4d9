"""The results of a text's passages and linking tasks, checked, and in the text's own offsets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..data.confidence import ALTERNATIVES, alternatives_of
from ..data.fields import DN, DO, NR, PR, Cluster, Mention
from ..data.records import Link, Topic, unchecked_link
from ..data.views import clusters_of, has_chains, links_of
from ..errors import CrowdCorefError, at, show, show_some, warn
from .origins import ORIGIN, PART, Excerpt, Part, origin_mentions, part_of
from .sizes import DEFAULT_SIZE
from .text import Text


@dataclass(frozen=True)
class Result:
    """The consensus on one task."""

    id: str
    part: Part
    offered: tuple[Mention, ...]
    clusters: tuple[Cluster, ...]
    links: Mapping[Mention, Link]

    def confidence(self, mention: Mention) -> float:
        """Chains that came without confidences are taken as sure."""
        given = self.links[mention].confidence
        return 1.0 if given is None else given


def sort_results(text: Text, records: Iterable[Topic]) -> tuple[list[Result], list[Result]]:
    """The passages in text order, and the linking tasks by round. Unlabelled ones are left out."""
    found = [(record, _checked_part(text, record)) for record in _without_repeats(records)]
    found.sort(key=lambda item: (item[1].round, item[1].number, item[0].id))
    _check_one_split([(record, part) for record, part in found if not part.round])
    passages, answers, unlabelled = [], [], []
    claimed = set(text.mentions)
    for record, part in found:
        if record.links and all(link.confidence == 0 for link in record.links):
            unlabelled.append(record.id)
        elif part.round:
            answers.append(_answer(record, part))
        else:
            passages.append(_passage(text, record, part, claimed))
            claimed.update(passages[-1].links)
    if unlabelled:
        warn(f"nobody has labelled {show_some(unlabelled)}, which counts as not done")
    return passages, answers


def _without_repeats(records: Iterable[Topic]) -> Iterable[Topic]:
    kept: dict[str, Topic] = {}
    repeated = []
    for record in records:
        if record.id not in kept:
            kept[record.id] = record
        elif record == kept[record.id]:
            repeated.append(record.id)
        else:
            raise CrowdCorefError(
                f"there are two different results for {show(record.id)}; keep the newer, or "
                "aggregate all of its annotations together"
            )
    if repeated:
        warn(f"the result for {show_some(repeated)} is repeated, and counts once")
    return kept.values()


def _checked_part(text: Text, record: Topic) -> Part:
    part = part_of(record)
    with at(f"result {show(record.id)}"):
        if not has_chains(record):
            raise CrowdCorefError("it has no chains; run `crowdcoref aggregate` on its labels")
        if record.id == text.topic.id:
            part = Part(0, 1, 1, DEFAULT_SIZE, (Excerpt(0, 0, len(record.tokens)),))
        elif part is None:
            raise CrowdCorefError(f"it has {ORIGIN!r} but no {PART!r}; copy that from its task")
        if not all(
            record.tokens[place : place + end - start] == text.tokens[start:end]
            and 0 <= start <= end <= len(text.tokens)
            for place, start, end in part.excerpts
        ):
            raise CrowdCorefError(
                f"its tokens are not those of {show(text.topic.id)}; give the tasks that were split"
            )
    return part


def _check_one_split(passages: Sequence[tuple[Topic, Part]]) -> None:
    for (first, one), (second, other) in pairwise(passages):
        if (one.count, one.size) != (other.count, other.size) or one.number == other.number:
            raise CrowdCorefError(
                f"results {show(first.id)} and {show(second.id)} come from different splits of "
                "their text; keep those of one"
            )


def _passage(text: Text, record: Topic, part: Part, claimed: set[Mention]) -> Result:
    """A span that was added in the context stays, unless it is another passage's to decide."""
    is_whole = record.id == text.topic.id
    offered = tuple(text.mentions) if is_whole else origin_mentions(record)
    if offered and list(offered) != text.mentions_in(offered[0][0], offered[-1][0] + 1):
        raise CrowdCorefError(
            f"result {show(record.id)}: its task had other mentions than {show(text.topic.id)} "
            "has there; give the tasks that were split"
        )
    own, spans = set(offered), {}
    for link in links_of(record):
        span = part.in_whole_text(link.mention)
        if span is not None and (span in own or span not in claimed):
            spans[link.mention] = span
    return _moved(record, part, offered, spans)


def _answer(record: Topic, part: Part) -> Result:
    """Passages settle which spans exist, so here a moved span stands for the offered one."""
    offered = origin_mentions(record)
    found = {link.mention: part.in_whole_text(link.mention) for link in links_of(record)}
    unanswered = set(offered).difference(found.values())
    spans = {own: span for own, span in found.items() if span is not None}
    for own, (start, end) in spans.items():
        if (start, end) not in offered:
            overlapping = [span for span in unanswered if span[0] < end and start < span[1]]
            spans[own] = min(overlapping, default=(start, end))
            unanswered.discard(spans[own])
    return _moved(record, part, offered, spans)


def _moved(
    record: Topic, part: Part, offered: tuple[Mention, ...], spans: Mapping[Mention, Mention]
) -> Result:
    """A chain goes on past a span that is not in `spans`."""
    kept = (sorted(spans[own] for own in chain if own in spans) for chain in clusters_of(record))
    clusters = tuple(sorted(tuple(chain) for chain in kept if chain))
    previous = {later: earlier for chain in clusters for earlier, later in pairwise(chain)}
    links = {}
    for link in links_of(record):
        if (span := spans.get(link.mention)) is None:
            continue
        label, antecedents = link.label, tuple(spans[a] for a in link.antecedents if a in spans)
        if len(antecedents) < len(link.antecedents) and label not in (NR, PR):
            label, antecedents = (DO, (previous[span],)) if span in previous else (DN, ())
        extra = _moved_extra(link, spans)
        links[span] = unchecked_link(span, label, antecedents, link.confidence, extra)
    return Result(record.id, part, offered, clusters, links)


def _moved_extra(link: Link, spans: Mapping[Mention, Mention]) -> Mapping[str, Any] | None:
    if link.extra is None or ALTERNATIVES not in link.extra:
        return link.extra
    moved = [
        {**other._asdict(), "antecedents": [list(spans[span]) for span in other.antecedents]}
        for other in alternatives_of(link)
        if all(span in spans for span in other.antecedents)
    ]
    return {**link.extra, ALTERNATIVES: moved}
