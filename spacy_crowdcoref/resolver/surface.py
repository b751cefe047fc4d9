"""What mentions' words and places say, with no encoder and no list of one language's words."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..data.fields import Mention
from ..data.records import Topic
from ..data.speakers import speakers_of
from .text import quotation_marks

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

MENTION_FEATURES = 9
PAIR_FEATURES = 46

_WORDS_COMPARED = 6
_STEM_LETTERS = 4


class Surface:
    """Facts about a topic's sorted mentions. Each array has a row for each mention."""

    def __init__(self, topic: Topic, mentions: Sequence[Mention]) -> None:
        self._ids: dict[Hashable, int] = {}
        self.start, self.end = np.array(mentions, dtype=np.int64).reshape(-1, 2).T
        lower = [token.casefold() for token in topic.tokens]
        # A word that is also written in lower case is no name; it may begin a sentence.
        common = {token for token in topic.tokens if token.islower()}
        is_name = [
            len(token) > 1 and token[0].isupper() and word not in common
            for token, word in zip(topic.tokens, lower, strict=True)
        ]
        words = [[i for i in range(*span) if _is_word(lower[i])] or [span[0]] for span in mentions]
        own = [_own_words(mentions, place, indices) for place, indices in enumerate(words)]
        self.string = self._numbered(tuple(lower[i] for i in indices) for indices in words)
        self.head = self._numbered(lower[indices[-1]] for indices in own)
        self._stem = self._numbered(lower[indices[-1]][:_STEM_LETTERS] for indices in own)
        self._first = self._numbered(lower[indices[0]] for indices in words)
        self._last = self._numbered(lower[indices[-1]] for indices in words)
        self._words = self._padded([lower[i] for i in indices] for indices in words)
        names = [[lower[i] for i in indices if is_name[i]] for indices in own]
        self.names = self._padded(names)
        self._initials = self._numbered(
            "".join(name[0] for name in each) if len(each) > 1 else None for each in names
        )
        self._numbers = self._padded(
            [lower[i] for i in indices if lower[i][:1].isdigit()] for indices in words
        )
        self._letters = np.array([sum(len(lower[i]) for i in indices) for indices in words])
        self.sentence = np.searchsorted(
            topic.sentence_starts or _after_stops(lower), self.start, "right"
        )
        self.document = np.searchsorted([d.start for d in topic.documents], self.start, "right")
        marks = quotation_marks(topic)
        self._quotation = np.searchsorted(list(marks), self.start)
        self._is_quoted = np.array([False, *marks.values()])[self._quotation]
        speakers = speakers_of(topic) or [None] * len(lower)
        self.speaker = self._numbered(speakers[start] for start in self.start)
        self._speaker_names = self._padded(
            (speakers[start] or "").casefold().split() for start in self.start
        )

    def of_mentions(self, places: Ints) -> Floats:
        """(places, MENTION_FEATURES)"""
        length = (self.end - self.start)[places]
        columns = [
            *_steps(length, 1, 2, 4, 8, 16),
            *_steps(self._letters[places], 3, 6),
            self._is_quoted[places],
            self.names[places, 0] >= 0,
        ]
        return np.stack(columns, axis=1).astype(np.float32)

    def of_pairs(self, later: Ints, earlier: Ints) -> Floats:
        """(pairs, PAIR_FEATURES)"""

        def same(values: Ints) -> NDArray[np.bool_]:
            return np.asarray((values[later] == values[earlier]) & (values[later] >= 0))

        def distance(values: Ints) -> Ints:
            return values[later] - values[earlier]

        gap = self.start[later] - self.end[earlier]
        in_quotation = self._is_quoted[later] & self._is_quoted[earlier]
        have_speakers = (self.speaker[later] >= 0) & (self.speaker[earlier] >= 0)
        columns = [
            *map(same, (self.string, self.head, self._stem, self._first, self._last)),
            same(self.string) & (self._letters[later] > 4),
            *_overlap(self._words[later], self._words[earlier]),
            *_overlap(self.names[later], self.names[earlier]),
            _overlap(self._numbers[later], self._numbers[earlier])[-1],
            (self._initials[later] == self.head[earlier])
            | (self._initials[earlier] == self.head[later]),
            (self._words[later] == self.head[earlier, None]).any(axis=1),
            (self._words[earlier] == self.head[later, None]).any(axis=1),
            *(same(self.start), same(self.end), gap < 0, gap == 0, gap == 1, gap == 2),
            *_steps(later - earlier, 1, 2, 4, 8, 16, 32, 128),
            *_steps(gap, 4, 16, 64, 256),
            *_steps(distance(self.sentence), 0, 1, 2, 4),
            distance(self.document) > 0,
            *(in_quotation & (distance(self._quotation) == marks) for marks in (0, 2, 4)),
            distance(self._quotation) == 1,
            same(self.speaker),
            have_speakers & ~same(self.speaker),
            _overlap(self.names[later], self._speaker_names[earlier])[0],
            _overlap(self.names[earlier], self._speaker_names[later])[0],
        ]
        return np.stack(columns, axis=1).astype(np.float32)

    def _numbered(self, values: Iterable[Hashable]) -> Ints:
        """Equal values get equal numbers, and None gets -1."""
        numbers = [-1 if v is None else self._ids.setdefault(v, len(self._ids)) for v in values]
        return np.array(numbers, dtype=np.int64)

    def _padded(self, lists: Iterable[Sequence[str]]) -> Ints:
        rows = ([*words, *[None] * _WORDS_COMPARED][:_WORDS_COMPARED] for words in lists)
        return self._numbered(word for row in rows for word in row).reshape(-1, _WORDS_COMPARED)


def _is_word(token: str) -> bool:
    return token[:1].isalnum()


def _own_words(mentions: Sequence[Mention], place: int, words: list[int]) -> list[int]:
    """Its words before the first mention inside it, which is usually a modifier after the head.

    The word that leads to that mention is left out too: "the face" in "the face of the earth".
    """
    end = mentions[place][1]
    for inner_start, inner_end in mentions[place + 1 : place + 8]:
        before = [index for index in words if index < inner_start]
        if inner_end <= end and len(before) > (1 if inner_end == end else 2):
            return before[:-1]
    return words[:_WORDS_COMPARED]


def _after_stops(tokens: Sequence[str]) -> list[int]:
    return [index + 1 for index, token in enumerate(tokens) if token in (".", "!", "?", "。")]


def _steps(values: Ints, *limits: int) -> list[Floats]:
    """For each limit, a ramp from 0 at the limit to 1 at twice the limit."""
    return [np.clip((values - limit) / max(limit, 1), 0, 1).astype(np.float32) for limit in limits]


def _overlap(ours: Ints, theirs: Ints) -> list[NDArray[np.generic]]:
    """The share of each side's words that the other has, and whether each has one that differs."""
    matches = (ours[:, :, None] == theirs[:, None, :]) & (ours[:, :, None] >= 0)
    shares, differ = [], np.ones(len(ours), dtype=bool)
    for side, axis in ((ours, 2), (theirs, 1)):
        shared, count = matches.any(axis=axis).sum(axis=1), (side >= 0).sum(axis=1)
        shares.append(shared / np.maximum(count, 1))
        differ &= shared < count
    return [*shares, differ]
