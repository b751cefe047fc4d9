"""Moving spans between two tokenisations of one text."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

from ..errors import CrowdCorefError, show
from .fields import DN, DO, Mention
from .records import Annotation, Link, named

Move = Callable[[Mention], Mention | None]

_TREEBANK_BRACKETS = {"-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"}


def letters(token: str) -> str:
    """What must be the same in two copies of a text. Case, spacing and punctuation may differ."""
    if token in _TREEBANK_BRACKETS:
        return ""
    folded = unicodedata.normalize("NFKD", token).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] in "LMN")


def by_characters(source: Sequence[str], target: Sequence[str]) -> Move:
    """Gives the target's span that covers the same letters and, where it can, punctuation."""
    pieces = [list(map(letters, tokens)) for tokens in (source, target)]
    ours, theirs = ([0, *accumulate(map(len, side))] for side in pieces)
    texts = ["".join(side) for side in pieces]
    if texts[0] != texts[1]:
        differences = (n for n, (a, b) in enumerate(zip(*texts, strict=False)) if a != b)
        same = next(differences, min(map(len, texts)))
        here, there = (bisect_right(offsets, same) - 1 for offsets in (ours, theirs))
        raise CrowdCorefError(
            f"the texts differ: token {here} starts {show(' '.join(source[here : here + 5]))} "
            f"here and {show(' '.join(target[there : there + 5]))} there; annotate the same text"
        )

    def same_punctuation(token: int) -> int | None:
        """The target's token with this text and rank, among those between the same letters."""
        if pieces[0][token]:
            return None
        offset = ours[token]
        rank = source[bisect_left(ours, offset) : token].count(source[token])
        between = range(bisect_left(theirs, offset), bisect_right(theirs, offset) - 1)
        twins = [place for place in between if target[place] == source[token]]
        return twins[rank] if rank < len(twins) else None

    def move(span: Mention) -> Mention | None:
        first, last = same_punctuation(span[0]), same_punctuation(span[1] - 1)
        start = bisect_right(theirs, ours[span[0]]) - 1 if first is None else first
        end = bisect_left(theirs, ours[span[1]]) if last is None else last + 1
        has_letters = ours[span[0]] < ours[span[1]]
        return (start, end) if start < end and (has_letters or first is not None) else None

    return move


def moved(annotation: Annotation, move: Move) -> tuple[Annotation, int]:
    """The annotation on other tokens, and how many spans had no place of their own there."""
    spans = sorted(named(annotation).union(annotation.rejected))
    owners = {new: old for old in reversed(spans) if (new := move(old))}
    place = {old: new for new, old in owners.items()}

    def kept(mentions: Sequence[Mention]) -> tuple[Mention, ...]:
        return tuple(place[mention] for mention in mentions if mention in place)

    def moved_link(link: Link) -> Link:
        whole = len(kept(link.antecedents)) == len(link.antecedents)
        if link.label == DO and not whole:
            return Link(place[link.mention], DN)
        return replace(link, mention=place[link.mention], antecedents=kept(link.antecedents))

    clusters = annotation.clusters and tuple(filter(None, map(kept, annotation.clusters)))
    links = annotation.links and tuple(
        moved_link(k) for k in annotation.links if k.mention in place
    )
    result = replace(
        annotation,
        clusters=() if clusters is None and links is None else clusters,
        links=links,
        rejected=kept(annotation.rejected),
    )
    return result, len(spans) - len(place)
