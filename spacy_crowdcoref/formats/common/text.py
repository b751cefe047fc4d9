"""Tokens for formats that give only text and character offsets."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from ...data.fields import Mention
from ...errors import CrowdCorefError, show


class TokenisedText:
    """Words and single punctuation marks, cut again wherever one of `spans` starts or ends."""

    def __init__(self, text: object, spans: Iterable[Mention]) -> None:
        if not isinstance(text, str):
            raise CrowdCorefError(f"the text must be a string, not {show(text)}")
        cuts = {offset for span in spans for offset in span}
        if max(cuts, default=0) > len(text):
            raise CrowdCorefError(
                f"offset {max(cuts)} is out of range: the text has {len(text)} characters"
            )
        # A combining mark belongs to its word, which `\w` does not know.
        plain = "".join("a" if unicodedata.category(c)[0] == "M" else c for c in text)
        self._starts: list[int] = []
        self._ends: list[int] = []
        for word in re.finditer(r"\w+|\S", plain):
            inner = [offset for offset in range(word.start() + 1, word.end()) if offset in cuts]
            self._starts += [word.start(), *inner]
            self._ends += [*inner, word.end()]
        self.tokens = tuple(text[s:e] for s, e in zip(self._starts, self._ends, strict=True))
        self.spaces = tuple(text[end : end + 1].isspace() for end in self._ends)

    def mention(self, characters: Mention) -> Mention:
        start = bisect_left(self._starts, characters[0])
        end = bisect_right(self._ends, characters[1])
        if start >= end:
            raise CrowdCorefError(f"characters {show(characters)} hold only space, and no mention")
        return start, end
