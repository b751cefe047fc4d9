"""Mention vectors, from a transformer or from the user's token vectors."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..aggregators.votes import Floats, Text
from ..errors import CrowdCorefError, at, show
from ..runtime.progress import track
from ..runtime.workers import Workers
from .encoder import Encoder


def mention_vectors(
    texts: Sequence[Text], token_vectors: Callable[[int], Any], window: int
) -> Floats | None:
    """The mean of each mention's tokens and, with a window, of the tokens around it.

    `token_vectors` takes a text's position. The result is None if there are no mentions.
    """
    blocks = (_block(t, token_vectors(i), window) for i, t in enumerate(texts) if t.mentions)
    return _joined([text for text in texts if text.mentions], blocks)


def encoded_mentions(
    texts: Sequence[Text], encoder: Encoder, window: int, workers: Workers
) -> Floats | None:
    """As `mention_vectors`. Token vectors are many, so they stay with the worker."""
    wanted = [text for text in texts if text.mentions]
    return _joined(wanted, workers.map(partial(_encoded_block, encoder, window), wanted))


def _encoded_block(encoder: Encoder, window: int, text: Text) -> Floats:
    return _block(text, encoder.embed(text), window)


def _block(text: Text, token_vectors: Any, window: int) -> Floats:
    with at(f"topic {show(text.id)}"):
        return _pool(_checked(token_vectors, text), text, window)


def _joined(texts: Sequence[Text], blocks: Iterable[Floats]) -> Floats | None:
    found: list[Floats] = []
    for text, block in zip(track(texts, "Embedding", "topics"), blocks, strict=True):
        if found and block.shape[1] != found[0].shape[1]:
            raise CrowdCorefError(
                f"topic {show(text.id)}: its token vectors differ in width from earlier topics'"
            )
        found.append(block)
    return np.concatenate(found) if found else None


def _checked(given: Any, text: Text) -> Floats:
    try:
        vectors = np.asarray(given, dtype=np.float32)
    except (TypeError, ValueError):
        raise CrowdCorefError("its token vectors must be an array of numbers") from None
    if vectors.ndim != 2 or len(vectors) != len(text.tokens) or not vectors.size:
        raise CrowdCorefError(
            f"expected a vector for each token, shape ({len(text.tokens)}, width), "
            f"and received shape {vectors.shape}"
        )
    if not np.isfinite(vectors).all():
        raise CrowdCorefError("its token vectors hold NaN or infinity")
    return vectors


def _pool(vectors: Floats, text: Text, window: int) -> Floats:
    sums = np.zeros((len(vectors) + 1, vectors.shape[1]))
    np.cumsum(vectors, axis=0, dtype=np.float64, out=sums[1:])
    # Whitespace has no vector, and must not dilute the mean.
    counts = np.concatenate([[0], np.cumsum(vectors.any(axis=1))])

    def mean(*ranges: tuple[Any, Any]) -> Floats:
        total = sum(sums[end] - sums[start] for start, end in ranges)
        size = sum(counts[end] - counts[start] for start, end in ranges)
        return np.asarray(total / np.maximum(size, 1)[:, None], dtype=np.float32)

    starts, ends = np.array(text.mentions).T
    if not window:
        return mean((starts, ends))
    edges = np.array([*text.document_starts, len(vectors)])
    before = np.maximum(starts - window, edges[np.searchsorted(edges, starts, side="right") - 1])
    after = np.minimum(ends + window, edges[np.searchsorted(edges, ends)])
    return np.hstack([mean((starts, ends)), mean((before, starts), (ends, after))])
