"""Who speaks each token of a topic, kept in an extra field as a list of turns."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ..errors import CrowdCorefError, at, show
from . import fields
from .records import Topic, unchecked_replace

SPEAKERS = "crowdcoref_speakers"


class Turn(NamedTuple):
    """It lasts until the next turn. Narration and stage directions have no speaker."""

    start: int
    speaker: str | None


def turns_of(topic: Topic) -> list[Turn]:
    with at(f"topic {show(topic.id)}: {SPEAKERS!r}"):
        given = fields.as_list((topic.extra or {}).get(SPEAKERS) or (), "it")
        turns = [_as_turn(item) for item in given]
        for previous, start in pairwise([-1, *(turn.start for turn in turns)]):
            if not previous < start < len(topic.tokens):
                raise CrowdCorefError(
                    f"turn start {start} is out of order or range; starts must rise, "
                    f"within the topic's {len(topic.tokens)} tokens"
                )
    return turns


def speakers_of(topic: Topic) -> list[str | None] | None:
    """Each token's speaker, or None if the topic names nobody."""
    turns = turns_of(topic)
    if not turns:
        return None
    speakers: list[str | None] = [None] * turns[0].start
    for turn, following in pairwise([*turns, Turn(len(topic.tokens), None)]):
        speakers += [turn.speaker] * (following.start - turn.start)
    return speakers


def with_speakers(topic: Topic, speakers: Sequence[str | None] | None) -> Topic:
    """The topic with a speaker for each token, in place of any that it had."""
    extra = {key: value for key, value in (topic.extra or {}).items() if key != SPEAKERS}
    if speakers is not None and any(speakers):
        extra[SPEAKERS] = [turn._asdict() for turn in _turns(speakers)]
    return unchecked_replace(topic, extra=extra or None)


def speaker_name(cell: object) -> str | None:
    """A speaker as files give them, which have several ways to say that there is none."""
    name = str(cell).strip() if isinstance(cell, str | int) else ""
    return None if name in ("", "-", "_", "*", "[SPL]") else name


def _turns(speakers: Iterable[str | None]) -> Iterable[Turn]:
    for speaker, tokens in groupby(enumerate(speakers), key=lambda token: token[1] or None):
        yield Turn(next(tokens)[0], speaker)


def _as_turn(item: object) -> Turn:
    turn = fields.as_object(item, "a turn")
    speaker = turn.get("speaker")
    return Turn(
        fields.as_int(turn.get("start"), "a turn's 'start'"),
        None if speaker is None else fields.as_id(speaker, "a turn's 'speaker'"),
    )
