"""Where two nearly equal strings agree. difflib alone would take minutes over a book."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

# After a difference, this many equal characters show that the strings are in step again.
_ANCHOR = 24
# A longer difference is another passage, and not a few typos.
_CLOSE_READING = 400
_TYPO_SIMILARITY = 0.6
_CHUNK = 1024

# How good a place between two characters is for an inserted passage to start or end.
EdgeScore = Callable[[int], int]


class Match(NamedTuple):
    ours: int
    theirs: int
    size: int


def matches(ours: str, theirs: str, edge_scores: tuple[EdgeScore, EdgeScore]) -> Iterator[Match]:
    """The stretches that both strings have, in order."""
    here = there = 0
    while here < len(ours) and there < len(theirs):
        size = _equal_length(ours, here, theirs, there)
        stop = here + size, there + size
        resume = _in_step_again(ours, stop[0], theirs, stop[1])
        if resume[0] == stop[0] or resume[1] == stop[1]:
            side = int(resume[0] == stop[0])
            text, score = (ours, theirs)[side], edge_scores[side]
            shift = _best_shift(text, stop[side], resume[side], size, score)
            yield Match(here, there, size - shift)
            here, there = resume[0] - shift, resume[1] - shift
        else:
            yield Match(here, there, size)
            between = _between_typos(ours[stop[0] : resume[0]], theirs[stop[1] : resume[1]])
            yield from (Match(stop[0] + a, stop[1] + b, length) for a, b, length in between)
            here, there = resume


def _equal_length(ours: str, here: int, theirs: str, there: int) -> int:
    size = 0
    while True:
        chunks = [text[n + size : n + size + _CHUNK] for text, n in ((ours, here), (theirs, there))]
        if chunks[0] != chunks[1] or not chunks[0]:
            return size + sum(takewhile(bool, map(eq, *chunks)))
        size += len(chunks[0])


def _in_step_again(ours: str, here: int, theirs: str, there: int) -> tuple[int, int]:
    """The nearest places from which the strings agree, for a while or to their ends."""
    reach = 4 * _ANCHOR
    while True:
        places = range(there, min(there + reach, len(theirs) + 1))
        anchors = {theirs[place : place + _ANCHOR]: place for place in reversed(places)}
        found = [
            (place, anchors[anchor])
            for place in range(here, min(here + reach, len(ours) + 1))
            if (anchor := ours[place : place + _ANCHOR]) in anchors
        ]
        if found:  # at the latest, the empty anchor at both ends
            return min(found, key=sum)
        reach *= 4


def _best_shift(text: str, start: int, end: int, room: int, score: EdgeScore) -> int:
    """How far back to move a passage that only `text` has.

    "She left. She came." less its first sentence could also be the same less "left. She".
    """
    shift = 0
    while start < end and shift < room and text[start - shift - 1] == text[end - shift - 1]:
        shift += 1
    return max(range(shift + 1), key=lambda back: score(start - back) + score(end - back))


def _between_typos(ours: str, theirs: str) -> list[tuple[int, int, int]]:
    if max(len(ours), len(theirs)) > _CLOSE_READING:
        return []
    # A lone letter that both have is chance.
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    found = [(a, b, size) for a, b, size in blocks if size > 1]
    shared = sum(size for _, _, size in found)
    return found if shared >= _TYPO_SIMILARITY * min(len(ours), len(theirs)) else []
