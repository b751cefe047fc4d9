"""A recipe from `Matcher` patterns and plain phrases."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from spacy.matcher import Matcher
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import CrowdCorefError, at, first_line, show
from ..formats.common.jsonfile import parsed
from .requirements import lacking

TokenPattern = list[dict[str, Any]]


class PatternRecipe:
    """Each pattern gives its longest matches. Those of different patterns may nest."""

    def __init__(self, patterns: Sequence[Any]) -> None:
        if isinstance(patterns, str) or not patterns:
            raise CrowdCorefError(f"expected a list of patterns, not {show(patterns)}")
        self._phrases: set[str] = set()
        # A Matcher compares hashes, so it serves Docs of any vocabulary.
        self._matcher = Matcher(Vocab(), validate=True)
        for number, entry in enumerate(patterns, 1):
            with at(f"pattern {number}"):
                self._add(entry.get("pattern") if isinstance(entry, Mapping) else entry, number)

    @classmethod
    def from_file(cls, path: Path) -> "PatternRecipe":
        with at(path):
            return cls([entry for _, entry in parsed(path, lambda entry, _: entry)])

    def _add(self, pattern: str | TokenPattern | None, number: int) -> None:
        if isinstance(pattern, str) and pattern.strip():
            # An accented letter may be one character or two, and the text is kept as it came.
            phrase = pattern.strip()
            self._phrases |= {phrase, normalize("NFC", phrase), normalize("NFD", phrase)}
        elif isinstance(pattern, list) and pattern:
            try:
                self._matcher.add(str(number), [pattern], greedy="LONGEST")
            except (ValueError, TypeError) as error:
                raise CrowdCorefError(" ".join(str(error).split())) from None
        else:
            raise CrowdCorefError(
                f"'pattern' must be a phrase or a list of token patterns, not {show(pattern)}"
            )

    def __call__(self, doc: Doc) -> Iterator[Span]:
        try:
            matches = self._matcher(doc) if len(self._matcher) else []
        except ValueError as error:
            if "[E155]" not in first_line(error):
                raise
            raise lacking(doc, "patterns", "the tags or the parse that they name") from error
        yield from (doc[start:end] for _, start, end in matches)
        text = doc.text
        for phrase in self._phrases:
            start = -1
            while (start := text.find(phrase, start + 1)) >= 0:
                if span := doc.char_span(start, start + len(phrase)):
                    yield span
