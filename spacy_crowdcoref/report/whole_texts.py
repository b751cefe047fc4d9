"""The long texts that a crowd's passages and linking tasks were cut from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..data.fields import DN, DO, Mention
from ..data.records import Link, Topic, named
from ..data.views import clusters_of
from ..errors import CrowdCorefError, show, show_some, warn
from ..passages.origins import origin_mentions, origin_topic, part_of
from ..passages.rebuilding import whole_text
from ..passages.stitching import stitch_topic
from .entities import Entities


@dataclass(frozen=True)
class WholeText:
    # With the stitched chains.
    result: Topic
    # The positions in the study of its passages, and of its linking tasks so far.
    passages: Sequence[int]
    linking_tasks: Sequence[int]
    open_linking_tasks: int
    gold: Topic | None

    @cached_property
    def entities(self) -> Entities:
        return Entities(self.result)


def unsplit_texts(tasks: Sequence[Topic]) -> list[Topic]:
    texts = {
        name: whole_text(tasks[position] for position in positions)
        for name, positions in _by_text(tasks).items()
    }
    if incomplete := [name for name, text in texts.items() if text is None]:
        warn(f"{show_some(incomplete)} is not shown as a whole text, as a passage is missing")
    return [text for text in texts.values() if text]


def _by_text(tasks: Sequence[Topic]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, task in enumerate(tasks):
        if part_of(task) and origin_topic(task) != task.id:
            positions[origin_topic(task)].append(position)
    # A text that is among the topics itself is shown with its own consensus.
    ids = {task.id for task in tasks}
    return {name: own for name, own in positions.items() if name not in ids}


def stitched(
    texts: Iterable[Topic], results: Sequence[Topic], gold: Mapping[str, Topic]
) -> list[WholeText]:
    positions, wholes = _by_text(results), []
    for text in texts:
        own = positions[text.id]
        try:
            done = stitch_topic(text, [results[position] for position in own])
        except CrowdCorefError as error:
            warn(f"{show(text.id)} is not shown as a whole text: {error}")
            continue
        linking = [position for position in own if is_linking_task(results[position])]
        passages = [position for position in own if position not in linking]
        wholes.append(WholeText(done.chains, passages, linking, len(done.links), gold.get(text.id)))
    return wholes


def is_linking_task(task: Topic) -> bool:
    part = part_of(task)
    return part is not None and part.round > 0


def gold_of_task(task: Topic, whole_gold: Topic) -> Topic:
    """The whole text's gold, cut down to what the task's annotators were asked about."""
    part, offered = part_of(task), origin_mentions(task)
    assert part is not None
    if is_linking_task(task) or not offered:
        asked = set(offered)
    else:
        # Gold's spans need not be the offered ones, but the context before those was not asked.
        asked = {span for span in named(whole_gold) if span[0] >= offered[0][0]}
    own: dict[Mention, Mention] = {
        (first, last): (first - start + place, last - start + place)
        for place, start, end in part.excerpts
        for first, last in asked
        if start <= first and last <= end
    }
    clusters = (tuple(own[s] for s in chain if s in own) for chain in clusters_of(whole_gold))
    links = [
        Link(own[link.mention], link.label, tuple(own[s] for s in link.antecedents if s in own))
        for link in whole_gold.links or ()
        if link.mention in own and _is_beyond_clusters(link, own)
    ]
    return Topic(task.id, task.tokens, clusters=tuple(filter(None, clusters)), links=tuple(links))


def _is_beyond_clusters(link: Link, own: Mapping[Mention, Mention]) -> bool:
    """NR, PR, or a plural whose antecedents are all in the task."""
    if link.label == DO:
        return len(link.antecedents) > 1 and all(span in own for span in link.antecedents)
    return link.label != DN
