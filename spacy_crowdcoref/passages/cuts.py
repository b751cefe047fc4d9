"""Where a long text is cut."""

from bisect import bisect_left
from itertools import accumulate
from math import ceil

from ..errors import CrowdCorefError
from .sizes import limit_for
from .text import Text

# A cut of each kind is worth missing a passage's ideal size by this share of it.
_DOCUMENT, _PARAGRAPH, _TURN, _SENTENCE, _ANYWHERE = 1.6, 1.25, 1.15, 1.0, 0.0


def passage_starts(text: Text, size: int) -> list[int]:
    """The token at which each passage starts. No cut is inside a mention."""
    limit, total = limit_for(size), len(text.mentions)
    if total <= limit:
        return [0]
    worth = _worth_of_cuts(text)
    cuts = list(worth)
    mentions_before = [bisect_left(text.mentions, (cut, 0)) for cut in cuts]
    starts, done = [0], 0
    while (left := total - done) > limit:
        ideal = left / max(round(left / size), ceil(left / limit))
        first, last = (bisect_left(mentions_before, done + more) for more in (1, limit + 1))
        if first == last:
            raise CrowdCorefError(
                f"more than {limit} mentions overlap from token {text.mentions[done][0]} on, "
                "so that no cut fits; remove the longest mention there, or allow more mentions"
            )
        best = max(
            range(first, last),
            key=lambda index: worth[cuts[index]] - abs((mentions_before[index] - done) / ideal - 1),
        )
        starts.append(cuts[best])
        done = mentions_before[best]
    return starts


def _worth_of_cuts(text: Text) -> dict[int, float]:
    """For each token before which the text can be cut, in order."""
    opened = [0] * (len(text.tokens) + 1)
    for start, end in text.mentions:
        opened[start + 1] += 1
        opened[end] -= 1
    documents, sentences = set(text.document_starts), set(text.sentence_starts)

    def worth(token: int) -> float:
        if token in documents:
            return _DOCUMENT
        if text.is_paragraph_break(token - 1):
            return _PARAGRAPH
        if token not in sentences:
            return _ANYWHERE
        is_turn = text.speakers and text.speakers[token] != text.speakers[token - 1]
        return _TURN if is_turn else _SENTENCE

    depths = enumerate(accumulate(opened[:-1]))
    return {token: worth(token) for token, depth in depths if token and not depth}
