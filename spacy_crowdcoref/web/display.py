"""A topic's chains, laid over its text: as pieces for any page, and as HTML for a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise

from ..data.confidence import UNSURE_BELOW
from ..data.fields import NR, PR, Mention
from ..data.records import Topic
from ..data.views import clusters_of, has_chains, mentions_of
from .spacing import has_space_after

# The piece that ends the innermost open mention.
CLOSE = -1

# A notebook stores its output, so a long one would weigh on it for ever.
_MOST_TOPICS = 5
_MOST_TOKENS = 2000
# The golden angle keeps the hues of neighbouring numbers far apart.
HUE_STEP = 137.5


def documents_in(topic: Topic, start: int, end: int) -> Iterator[tuple[str | None, int, int]]:
    """A range of tokens, cut where documents start. A part that starts one has its id."""
    ids = {document.start: document.id for document in topic.documents}
    cuts = [start, *(cut for cut in ids if start < cut < end), end]
    return ((ids.get(first), first, last) for first, last in pairwise(cuts))


def plain_text(topic: Topic, start: int, end: int) -> str:
    return "".join(topic.tokens[t] + _gap(topic, t) for t in range(start, end))


def _gap(topic: Topic, token: int) -> str:
    return " " if has_space_after(topic, token) else ""


def pieces(topic: Topic, spans: Mapping[int, Mention], start: int, end: int) -> list[str | int]:
    """A range's text, with a span's key where it opens and `CLOSE` where it closes.

    The result always nests: a span that crosses the end of another is closed and opened again.
    """
    opening: dict[int, list[int]] = {}
    for key, (first, last) in sorted(spans.items(), key=lambda item: -item[1][1]):
        if first < end and last > start:
            opening.setdefault(max(first, start), []).append(key)
    laid: list[str | int] = []
    stack: list[int] = []

    def add_text(text: str) -> None:
        if laid and isinstance(laid[-1], str):
            laid[-1] += text
        elif text:
            laid.append(text)

    for token in range(start, end):
        stack += opening.get(token, ())
        laid += opening.get(token, ())
        add_text(topic.tokens[token])
        ending = [min(spans[key][1], end) == token + 1 for key in stack]
        crossing = []
        if any(ending):
            depth = ending.index(True)
            laid += [CLOSE] * (len(stack) - depth)
            crossing = [
                k for k, ends in zip(stack[depth:], ending[depth:], strict=True) if not ends
            ]
            stack[depth:] = crossing
        add_text(_gap(topic, token))
        laid += crossing
    return laid


def show_topics_in_notebooks() -> None:
    """Give `Topic` the method that notebooks look for, so that the records need not know HTML."""
    Topic._repr_html_ = _chains_html  # type: ignore[attr-defined]


def _chains_html(topic: Topic) -> str | None:
    """None makes a notebook show the plain repr."""
    return topics_html([topic]) if has_chains(topic) else None


def topics_html(topics: Sequence[Topic]) -> str:
    """Styles are inline, as notebooks strip style sheets from output that they do not trust."""
    parts = [_topic_html(topic) for topic in topics[:_MOST_TOPICS]]
    if len(topics) > _MOST_TOPICS:
        parts.append(_note(f"{len(topics) - _MOST_TOPICS:,} more topics; show one by its index"))
    # Without the classes, MathJax would typeset whatever stands between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts) or _note("No topics")}</div>'
    )


def _topic_html(topic: Topic) -> str:
    shown = min(len(topic.tokens), _MOST_TOKENS)
    spans = [span for span in mentions_of(topic) if span[0] < shown]
    chains = [cluster for cluster in clusters_of(topic) if len(cluster) > 1]
    numbers = {span: number for number, chain in enumerate(chains, 1) for span in chain}
    links = {link.mention: link for link in topic.links or ()}

    def tags(span: Mention) -> tuple[str, str]:
        link, number = links.get(span), numbers.get(span)
        confidence = None if link is None else link.confidence
        label = link.label if link and link.label in (NR, PR) else ""
        return _mention_tags(number, label, confidence)

    parts = [f'<p style="margin:1em 0 .2em"><strong>{escape(topic.id)}</strong></p>']
    for name, start, end in documents_in(topic, 0, shown):
        if name is not None:
            parts.append(_note(name))
        parts.append('<p dir="auto" style="margin:0;line-height:2.1;white-space:pre-wrap">')
        closing: list[str] = []
        for piece in pieces(topic, dict(enumerate(spans)), start, end):
            if isinstance(piece, str):
                parts.append(escape(piece))
            elif piece == CLOSE:
                parts.append(closing.pop())
            else:
                opener, closer = tags(spans[piece])
                parts.append(opener)
                closing.append(closer)
        parts.append("</p>")
    if shown < len(topic.tokens):
        parts.append(_note(f"{len(topic.tokens) - shown:,} more tokens"))
    return "".join(parts)


def _mention_tags(chain: int | None, label: str, confidence: float | None) -> tuple[str, str]:
    unsure = confidence is not None and confidence < UNSURE_BELOW
    style = f"padding:.1em .2em;border-radius:.3em;border:1px {'dashed' if unsure else 'solid'} "
    style += "currentColor" if unsure else "#8886"
    if chain is not None:
        style += f";background:hsla({chain * HUE_STEP % 360:g},70%,55%,.25)"
    title = "" if confidence is None else f' title="confidence {confidence:.2f}"'
    tag = f"{chain or label}{'?' * unsure}"
    return f'<span style="{style}"{title}>', f"<sub>{tag}</sub></span>" if tag else "</span>"


def _note(text: str) -> str:
    return f'<p style="margin:.6em 0 0;opacity:.7"><em>{escape(text)}</em></p>'
