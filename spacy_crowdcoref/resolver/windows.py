"""A text of any length, cut into overlapping windows of word pieces."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.fields import Mention
from ..data.records import Topic
from .text import running_text

WINDOW_PIECES = 448
# The share of a window that repeats the end of the one before, at least.
_OVERLAP = 0.18
# No parser names a mention's head. It is seldom inside a nested mention ("his" in "his mother"),
# and seldom far from the start, so those words weigh less.
_NESTED_WEIGHT = 0.12
_FULL_WEIGHT_WORDS = 4
_DECAY = 0.6


@dataclass(frozen=True)
class Window:
    """It holds the mentions from `first` to `end`. Those before `fresh` are only context."""

    piece_ids: list[int]
    first: int
    fresh: int
    end: int
    # (mentions, pieces): each row sums to 1.
    weights: NDArray[np.float32]
    # (mentions, 2): the first and the last piece of each.
    edges: NDArray[np.int64]


def windows_of(
    topic: Topic, mentions: Sequence[Mention], *, tokenizer: Any, size: int
) -> Iterator[Window]:
    """`mentions` are sorted. Each is fresh in exactly one window."""
    text, characters = running_text(topic)
    encoding = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    ids, offsets = encoding["input_ids"], encoding["offset_mapping"]
    if not ids:
        ids, offsets = [tokenizer.unk_token_id], [(0, 0)]
    pieces = _pieces_of_tokens(characters, offsets)
    starts = [pieces[start][0] for start, _ in mentions]
    cuts = [pieces[start][0] for start in topic.sentence_starts if start < len(pieces)]
    for start, fresh_start, end in _ranges(len(ids), cuts=cuts, size=size):
        first, fresh, last = (bisect_left(starts, piece) for piece in (start, fresh_start, end))
        if fresh == last:
            continue
        weights = np.zeros((last - first, end - start), dtype=np.float32)
        edges = np.zeros((last - first, 2), dtype=np.int64)
        for row, place in enumerate(range(first, last)):
            for token, weight in _token_weights(mentions, place):
                begin, stop = pieces[token]
                weights[row, begin - start : stop - start] += weight / (stop - begin)
            edges[row] = starts[place], min(pieces[mentions[place][1] - 1][1], end) - 1
        weights /= weights.sum(axis=1, keepdims=True)
        yield Window(ids[start:end], first, fresh, last, weights, edges - start)


def _pieces_of_tokens(tokens: Sequence[Mention], pieces: Sequence[Mention]) -> list[Mention]:
    """A token that the tokenizer drops, such as white space, is given the next piece."""
    starts, ends = [start for start, _ in pieces], [end for _, end in pieces]
    firsts = (min(bisect_right(ends, start), len(pieces) - 1) for start, _ in tokens)
    return [
        (first, max(first + 1, bisect_left(starts, end)))
        for first, (_, end) in zip(firsts, tokens, strict=True)
    ]


def _ranges(count: int, *, cuts: Sequence[int], size: int) -> Iterator[tuple[int, int, int]]:
    """Each window's start, first fresh piece and end, between sentences where one is near."""

    def cut_before(piece: int) -> int:
        place = bisect_right(cuts, piece)
        return cuts[place - 1] if place and piece - cuts[place - 1] < size // 6 else piece

    start = fresh = 0
    while start + size < count:
        end = cut_before(start + size)
        yield start, fresh, end
        start, fresh = cut_before(end - int(size * _OVERLAP)), end
    yield start, fresh, count


def _token_weights(mentions: Sequence[Mention], place: int) -> Iterator[tuple[int, float]]:
    start, end = mentions[place]
    nested: set[int] = set()
    for inner in mentions[bisect_left(mentions, (start, 0)) : bisect_left(mentions, (end, 0))]:
        if inner != (start, end) and inner[1] <= end:
            nested.update(range(*inner))
    own_words = 0
    for token in range(start, min(end, start + 30)):
        own_words += token not in nested
        late = max(own_words - _FULL_WEIGHT_WORDS, (token - start - 6) / 2, 0)
        yield token, _DECAY**late * (_NESTED_WEIGHT if token in nested else 1)
