"""Readings from a user's function, or from the chains that another system wrote to a file."""

import runpy
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from ..data import fields
from ..data.fields import Mention
from ..data.pairing import counterparts
from ..data.readings import Reading
from ..data.records import Topic
from ..data.views import clusters_of, has_chains
from ..errors import CrowdCorefError, at, first_line, show, show_some, warn
from ..io.corpus import read

Function = Callable[[Topic], Any]
# Each member with the probability that it belongs to the cluster.
Members = dict[Mention, float]

# For a member that comes without one. Aggregation learns how far a resolver is to be believed.
ASSUMED_PROBABILITY = 0.9
_LEAST_OVERLAP = 0.5


@dataclass(frozen=True)
class FunctionResolver:
    name: str
    function: Function

    def __call__(self, tasks: Sequence[Topic]) -> list[Reading | None]:
        return list(map(self._read, tasks))

    def _read(self, task: Topic) -> Reading | None:
        with at(f"topic {show(task.id)}: resolver {self.name}"):
            try:
                answer = self.function(task)
                answer = list(answer) if isinstance(answer, Iterator) else answer
            except CrowdCorefError:
                raise
            except Exception as error:  # the user's code may raise anything
                raise CrowdCorefError(f"{type(error).__name__}: {first_line(error)}") from error
            if answer is None:
                return None
            given = fields.as_list(answer, "what it returns")
            clusters = [_as_members(cluster, len(task.tokens)) for cluster in given]
            return _reading(self.name, task.mentions or (), clusters)


def load_function(path: Path, name: str) -> Function:
    try:
        namespace = runpy.run_path(str(path), run_name=f"crowdcoref_resolver_{path.stem}")
    except Exception as error:  # the user's code may raise anything
        cause = f"{type(error).__name__}: {first_line(error)}"
        raise CrowdCorefError(f"{path}: cannot be imported ({cause})") from error
    function: Function | None = namespace.get(name)
    if not callable(function):
        raise CrowdCorefError(f"{path}: has no function {show(name)}")
    return function


def read_chains(path: Path, tasks: Sequence[Topic]) -> list[Reading | None]:
    """A link's confidence, where the file has one, is its mention's probability."""
    chains = [topic for topic in read(path) if has_chains(topic)]
    with at(path):
        if not chains:
            raise CrowdCorefError("holds no 'clusters' or 'links' to use as a reading")
        paired = counterparts(tasks, chains)

    def reading(task: Topic, topic: Topic) -> Reading:
        given = {k.mention: k.confidence for k in topic.links or () if k.confidence is not None}
        clusters = [{m: given.get(m, ASSUMED_PROBABILITY) for m in c} for c in clusters_of(topic)]
        return _reading(path.name, task.mentions or (), clusters)

    return [reading(task, paired[task.id]) if task.id in paired else None for task in tasks]


def _as_members(cluster: Any, token_count: int) -> Members:
    members: Members = {}
    for member in fields.as_list(list(cluster) if _is_group(cluster) else cluster, "a cluster"):
        if hasattr(member, "start") and hasattr(member, "end"):  # a spaCy Span
            member = (member.start, member.end)
        probability = ASSUMED_PROBABILITY
        if isinstance(member, list | tuple) and len(member) == 3:
            *member, probability = member
        span = fields.as_mention(member)
        if span[1] > token_count:
            raise CrowdCorefError(
                f"span {show(span)} is out of range: the topic has {token_count} tokens; "
                "count tokens, not characters, from 0 and with the end exclusive"
            )
        if not isinstance(probability, Real) or not 0 <= float(probability) <= 1:
            raise CrowdCorefError(
                f"span {show(span)}: a probability must be from 0 to 1, not {show(probability)}"
            )
        members[span] = float(probability)
    return members


def _is_group(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | dict)


def _reading(name: str, mentions: Sequence[Mention], clusters: Sequence[Members]) -> Reading:
    """Each member points to the nearest earlier one that is surely in its cluster."""
    places = _matched({span for cluster in clusters for span in cluster}, mentions)
    antecedents: list[dict[int, float]] = [defaultdict(float) for _ in mentions]
    alone: dict[int, float] = {}
    for cluster in clusters:
        members = {places[span]: p for span, p in cluster.items() if span in places}
        anchor = None
        for place, probability in sorted(members.items()):
            if anchor is None:
                alone[place] = probability
            else:
                antecedents[place][anchor] += probability
            if anchor is None or probability > 0.5:
                anchor = place
    new, listed = [], []
    for place, found in enumerate(antecedents):
        linked = sum(found.values())
        # What is left over is shared between a new entity and all the other earlier ones.
        rest = max(1 - linked, 0) / 2 if found else ASSUMED_PROBABILITY
        fresh = alone.get(place, rest) if place else 1.0
        total = max(fresh + linked, 1)
        new.append(fresh / total)
        listed.append(tuple((earlier, p / total) for earlier, p in found.items()))
    return Reading(name, tuple(mentions), tuple(new), tuple(listed), (0,) * len(mentions))


def _matched(spans: set[Mention], mentions: Sequence[Mention]) -> dict[Mention, int]:
    """Each span's mention: the same span, or else the free one that overlaps it most."""
    places = {mention: place for place, mention in enumerate(mentions) if mention in spans}
    ranked = []
    for start, end in spans - places.keys():
        earliest = bisect_left(mentions, (start - 3 * (end - start), 0))
        for place in range(earliest, bisect_left(mentions, (end, 0))):
            first, last = mentions[place]
            overlap = 2 * (min(end, last) - max(start, first)) / (end - start + last - first)
            if overlap >= _LEAST_OVERLAP:
                ranked.append((-overlap, (start, end), place))
    taken = set(places.values())
    for _, span, place in sorted(ranked):
        if span not in places and place not in taken:
            places[span] = place
            taken.add(place)
    lost = sorted(spans - places.keys())
    if len(lost) > len(places):
        warn(
            f"most of the resolver's spans match no mention, such as {show_some(lost)}; "
            "check that they count the same tokens, with the end exclusive"
        )
    return places
