"""Mention vectors, from a transformer through a cache on disk or from the user's token vectors."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from ..aggregators.votes import Floats, Text
from ..errors import CrowdCorefError, at, show, warn
from ..formats.files import replacing
from ..progress import track

# Gives a text's token vectors, (tokens, width).
Embedder = Callable[[Text], Floats]

CACHE_VARIABLE = "CROWDCOREF_CACHE"
# Part of every cache key. Raise it when the same text and encoder would give other vectors.
_CACHE_VERSION = 1


def mention_vectors(
    texts: Sequence[Text], token_vectors: Callable[[int], Any], window: int
) -> Floats | None:
    """The mean of each mention's tokens and, with a window, of the tokens around it.

    `token_vectors` takes a text's position. The result is None if there are no mentions.
    """
    blocks: list[Floats] = []
    for position, text in enumerate(track(texts, "Embedding", "topics")):
        if not text.mentions:
            continue
        vectors = token_vectors(position)
        with at(f"topic {show(text.id)}"):
            block = _pool(_checked(vectors, text), text, window)
            if blocks and block.shape[1] != blocks[0].shape[1]:
                raise CrowdCorefError("its token vectors differ in width from earlier topics'")
        blocks.append(block)
    return np.concatenate(blocks) if blocks else None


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


def cached_transformer(name: str) -> Embedder:
    """Embeds with the named model, which is loaded only when a text is not in the cache."""
    identity = _identity(name)
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("spacy-crowdcoref"))

    def embed(text: Text) -> Floats:
        spaces = text.spaces or [True] * len(text.tokens)
        key = [_CACHE_VERSION, identity, text.tokens, spaces[:-1], text.document_starts]
        path = folder / "embeddings" / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.npy"
        try:
            return np.asarray(np.load(path, allow_pickle=False))
        except (OSError, ValueError, EOFError):  # absent or damaged
            vectors = _load_transformer(name, identity)(text)
        try:
            with replacing(path) as draft, draft.open("wb") as stream:
                np.save(stream, vectors)
        except CrowdCorefError:
            warn(f"embeddings are not cached: {folder} cannot be written; set {CACHE_VARIABLE}")
        return np.asarray(vectors)

    return embed


def _identity(name: str) -> str:
    """A folder's files are part of its identity, so that a retrained encoder misses the cache."""
    folder = Path(name)
    if not folder.is_dir():
        return name
    files = [(f.name, f.stat()) for f in sorted(folder.iterdir()) if f.is_file()]
    return str([str(folder.resolve()), *((n, s.st_size, s.st_mtime_ns) for n, s in files)])


@lru_cache(maxsize=1)
def _load_transformer(name: str, identity: str) -> Embedder:
    from .transformer import Transformer

    return Transformer(name)
