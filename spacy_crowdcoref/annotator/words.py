"""What the interface and the lessons say: one table, whose entries a team can replace."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from ..data.fields import as_object
from ..errors import CrowdCorefError, show

_PLACEHOLDER = re.compile(r"\{[\w:]+\}")


@cache
def default_words() -> Mapping[str, str]:
    return dict(json.loads((Path(__file__).parent / "web" / "words.json").read_bytes()))


def checked_words(given: object) -> dict[str, str]:
    """A team's own entries."""
    defaults, words = default_words(), dict(as_object(given, "'words'"))
    keys = {f"{{key:{entry[7:]}}}" for entry in defaults if entry.startswith("button.")}
    for entry, text in words.items():
        if entry not in defaults:
            (nearest,) = get_close_matches(entry, defaults, n=1, cutoff=0)
            raise CrowdCorefError(f"'words' has no entry {show(entry)}; the nearest is {nearest!r}")
        if not isinstance(text, str):
            raise CrowdCorefError(f"'words': {entry!r} must be a string, not {show(text)}")
        known = keys.union(_PLACEHOLDER.findall(defaults[entry]))
        if unknown := set(_PLACEHOLDER.findall(text)) - known:
            raise CrowdCorefError(
                f"'words': {entry!r} has the unknown placeholder {min(unknown)}; "
                f"keep those of {defaults[entry]!r}"
            )
    return words


def words_with(own: object = None) -> dict[str, str]:
    """The whole table. A team's entry also stands in for our variant of it for touch screens."""
    words = checked_words({} if own is None else own)
    ours = default_words().items()
    return {
        entry: text for entry, text in ours if entry.removesuffix(".touch") not in words
    } | words
