"""Checks that turn plain JSON values into the fields of a record."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any, TypeVar

from ..errors import CrowdCorefError, show
from .limits import check_nesting

T = TypeVar("T")

Mention = tuple[int, int]
Cluster = tuple[Mention, ...]

DN, DO, NR, PR = LABELS = ("DN", "DO", "NR", "PR")


def as_list(value: Any, name: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise CrowdCorefError(f"{name} must be a list, not {show(value)}")
    return value


def as_object(value: Any, name: str) -> Mapping[str, Any]:
    if type(value) is not dict and not isinstance(value, Mapping):
        raise CrowdCorefError(f"{name} must be an object, not {show(value)}")
    return value


def as_int(value: Any, name: str) -> int:
    if isinstance(value, int | Integral) and not isinstance(value, bool):
        return int(value)
    # Data frames and spreadsheets turn 3 into 3.0 or "3".
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,18}\s*", value):
        return int(value)
    raise CrowdCorefError(f"{name} must be a whole number, not {show(value)}")


def as_id(value: Any, name: str) -> str:
    """Ids are strings: 7 and "7" are the same id, and "007" is another."""
    if not isinstance(value, str | bool) and isinstance(value, Integral):
        return str(value)
    # A larger float may be a long id that has lost its last digits.
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if not isinstance(value, str) or not value.strip():
        raise CrowdCorefError(f"{name} must be a non-empty string, not {show(value)}")
    check_unicode(value, name)
    return value.strip()


def check_unicode(text: str, name: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        broken = show(text[error.start])
        raise CrowdCorefError(f"{name} holds {broken}, which is half a character") from None


def as_label(value: Any) -> str:
    label = value.strip().upper() if isinstance(value, str) else None
    if label not in LABELS:
        raise CrowdCorefError(f"unknown label {show(value)}; use one of {', '.join(LABELS)}")
    return LABELS[LABELS.index(label)]


def as_mention(value: Any) -> Mention:
    if not isinstance(value, (list, tuple)) or len(value) != 2:
        raise CrowdCorefError(f"a span must be [start, end], not {show(value)}")
    start, end = value
    if type(start) is not int or type(end) is not int:
        name = f"each end of span {show(value)}"
        start, end = as_int(start, name), as_int(end, name)
    if not 0 <= start < end:
        raise CrowdCorefError(
            f"span {show(value)} is out of range; spans need 0 <= start < end (end is exclusive)"
        )
    return start, end


def as_mentions(value: Any, name: str) -> tuple[Mention, ...]:
    """Distinct spans in text order."""
    # A dict keeps the given order, which is mostly sorted already.
    return tuple(sorted(dict.fromkeys(map(as_mention, as_list(value, name)))))


def as_clusters(value: Any) -> tuple[Cluster, ...]:
    clusters = tuple(
        tuple(map(as_mention, as_list(cluster, "a cluster")))
        for cluster in as_list(value, "'clusters'")
    )
    if not all(clusters):
        raise CrowdCorefError("a cluster is empty; remove it")
    repeated = first_repeat([mention for cluster in clusters for mention in cluster])
    if repeated:
        raise CrowdCorefError(f"span {show(repeated)} is in 'clusters' twice; keep one")
    return clusters


def as_tokens(value: Any) -> tuple[str, ...]:
    tokens = tuple(as_list(value, "'tokens'"))
    try:
        # A corpus then holds each word once.
        tokens = tuple(map(sys.intern, tokens))
        is_sound = all(tokens)
    except TypeError:
        is_sound = False
    for index, token in enumerate(() if is_sound else tokens):
        if not isinstance(token, str) or not token:
            raise CrowdCorefError(f"token {index} must be a non-empty string, not {show(token)}")
    check_unicode("".join(tokens), "'tokens'")
    return tokens


def as_records(value: Any, name: str, kind: type[T], parse: Callable[[Any], T]) -> tuple[T, ...]:
    return tuple(item if isinstance(item, kind) else parse(item) for item in as_list(value, name))


def first_repeat(items: Sequence[T]) -> T | None:
    if len(set(items)) < len(items):
        seen = set()
        for item in items:
            if item in seen:
                return item
            seen.add(item)
    return None


def split_fields(
    value: Any, name: str, *, required: Sequence[str], optional: Sequence[str]
) -> dict[str, Any]:
    """Constructor arguments from a JSON object. Fields that are not ours go under `extra`."""
    fields: dict[str, Any] = {}
    extra = {}
    for key, item in as_object(value, name).items():
        if key not in required and key not in optional:
            extra[key] = item
        elif item is not None:
            fields[key] = item
    if extra:
        # A misspelt field would otherwise lose its labels in silence.
        absent = [key for key in (*required, *optional) if key not in value]
        for key in extra:
            for meant in get_close_matches(str(key).strip().lower(), absent, n=1, cutoff=0.85):
                raise CrowdCorefError(f"{name} has a field {show(key)}; did you mean {meant!r}?")
        check_nesting(extra, name)
        fields["extra"] = extra
    for key in required:
        if key not in fields:
            raise CrowdCorefError(f"{name} has no {key!r}")
    return fields
