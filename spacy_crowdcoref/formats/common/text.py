"""Tokens for formats that give only text and character offsets."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from ...data.fields import Mention
from ...data.records import Topic
from ...errors import CrowdCorefError, show
from .losses import Losses

UNPLACED = "regions that hold no word of the text"
# From here on, scripts are written without spaces.
_UNSPACED = "\u2e80"


class Region(NamedTuple):
    """Offsets as a tool wrote them, and the words that it says are there."""

    start: int
    end: int
    quote: str | None = None


class TokenisedText:
    """Words and single punctuation marks, cut again wherever one of `spans` starts or ends.

    If the file has tokens of its own, they are the `words`.
    """

    def __init__(
        self, text: object, spans: Iterable[Mention | None], words: Sequence[Mention] = ()
    ) -> None:
        if not isinstance(text, str):
            raise CrowdCorefError(f"the text must be a string, not {show(text)}")
        cuts = {offset for span in spans for offset in span or ()}
        if not words:
            # A combining mark belongs to its word, which `\w` does not know.
            marks = {ord(c): "a" for c in set(text) if unicodedata.category(c)[0] == "M"}
            words = [word.span() for word in re.finditer(r"\w+|\S", text.translate(marks))]
        self._size = len(text)
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in words:
            inner = [offset for offset in range(start + 1, end) if offset in cuts]
            self._starts += [start, *inner]
            self._ends += [*inner, end]
        self.tokens = tuple(text[s:e] for s, e in zip(self._starts, self._ends, strict=True))
        self.spaces = tuple(text[end : end + 1].isspace() for end in self._ends)

    def token_at(self, offset: int) -> int:
        """The first token that starts there or later."""
        return bisect_left(self._starts, offset)

    def mention(self, characters: Mention | None, losses: Losses) -> Mention | None:
        if characters is None:
            return None
        start, end = self.token_at(characters[0]), bisect_right(self._ends, characters[1])
        if start >= end or characters[0] < 0 or characters[1] > self._size:
            losses[UNPLACED] += 1
            return None
        return start, end


def running_text(topic: Topic, words: Sequence[str], breaks: str) -> tuple[str, list[Mention]]:
    """The text, with `breaks` in place of a space between sentences, and each word's offsets."""
    starts = {*topic.sentence_starts, *(document.start for document in topic.documents)}
    parts, offsets, size = [], [], 0
    for token, word in enumerate(words):
        gap = " " * (topic.spaces is None or topic.spaces[token])
        parts.append(word + (breaks if gap and token + 1 in starts else gap))
        offsets.append((size, size + len(word)))
        size += len(parts[-1])
    return "".join(parts), offsets


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def from_utf16(text: str) -> Callable[[int], int]:
    """Turns Java's and JavaScript's offsets, which count an emoji twice, into ours."""
    return _counting(text, wide=2)


def _counting(
    text: str, *, wide: int = 1, line_break: int | None = None, mark: int = 0
) -> Callable[[int], int]:
    """Our offset for that of a tool which counts so much for an emoji, a line break and a BOM."""
    widths = [wide if character > "\uffff" else 1 for character in text]
    for found in re.finditer(r"\r?\n", text) if line_break else ():
        widths[found.start() : found.end()] = [line_break or 1, 0][: len(found[0])]
    offsets = list(accumulate(widths, initial=mark))
    return lambda n: max(bisect_right(offsets, n) - 1, 0) if 0 <= n <= offsets[-1] else -1


def located(text: str, regions: Sequence[Region], losses: Losses) -> list[Mention | None]:
    """Each region's characters, in the way of counting that fits the most of them.

    One that is not where it says is None. If most are not, the text is another.
    """
    best, most = [], (-1, -1)
    for spans in _ways_to_count(text, regions):
        fitting = [
            s if _fits(text, s, r.quote) else None for s, r in zip(spans, regions, strict=True)
        ]
        # Where a region quotes nothing, the edges of words are all there is to go by.
        pairs = zip(fitting, regions, strict=True)
        sure = sum(s is not None and (r.quote is not None or _is_whole(text, s)) for s, r in pairs)
        if (fit := (sure, sum(map(bool, fitting)))) > most:
            best, most = fitting, fit
        if sure == len(regions):
            break
    misplaced = [region for region, span in zip(regions, best, strict=True) if span is None]
    if len(misplaced) > max(1, len(regions) / 2):
        start, end, quote = misplaced[0]
        raise CrowdCorefError(
            f"region {show(quote or '')} is not at characters {show([start, end])}, nor are most "
            "others where they say; use the text that was annotated"
        )
    losses["regions that are not where they say"] += len(misplaced)
    return best


def _ways_to_count(text: str, regions: Sequence[Region]) -> Iterator[list[Mention]]:
    yield [(start, end) for start, end, _ in regions]
    # Unless a region quotes its words, only what the text itself shows is a reason to doubt.
    quoted = any(region.quote is not None for region in regions)
    marks = [0, 1] if quoted and len(regions) > 1 else [0]
    breaks = [None, *[1] * ("\r\n" in text), *[2] * (quoted and "\n" in text)]
    widths = [1, 2] if max(text, default="") > "\uffff" else [1]
    for mark, line_break, wide in list(product(marks, breaks, widths))[1:]:
        ours = _counting(text, wide=wide, line_break=line_break, mark=mark)
        yield [(ours(start), ours(end)) for start, end, _ in regions]


def _fits(text: str, span: Mention, quote: str | None) -> bool:
    if not 0 <= span[0] <= span[1] <= len(text):
        return False
    if quote is None:
        return True
    there = "".join(text[span[0] : span[1]].split())
    return any(there == "".join(q.split()) for q in (quote, quote.replace("\\n", " ")))


def _is_whole(text: str, span: Mention) -> bool:
    words = text[span[0] : span[1]]
    return words == words.strip() and not any(_is_inside_word(text, offset) for offset in span)


def _is_inside_word(text: str, offset: int) -> bool:
    pair = text[max(offset - 1, 0) : offset + 1]
    return len(pair) == 2 and pair.isalnum() and max(pair) < _UNSPACED


class Quotations:
    """Finds whole words in a text, whatever the spacing between them."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offsets = [place for place, character in enumerate(text) if not character.isspace()]
        self._squeezed = _squeezed(text)

    def find(self, quote: str) -> list[Mention]:
        """Every place that has it. Case counts, unless it is then nowhere."""
        for flags in (re.NOFLAG, re.IGNORECASE) if quote.strip() else ():
            found = re.finditer(re.escape(_squeezed(quote)), self._squeezed, flags)
            spans = [(self._offsets[m.start()], self._offsets[m.end() - 1] + 1) for m in found]
            if whole := [span for span in spans if _is_whole(self._text, span)]:
                return whole
        return []


def _squeezed(text: str) -> str:
    return "".join(text.split()).translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
