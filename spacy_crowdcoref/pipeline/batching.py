"""`pipe` in batches, with spaCy's error handling."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch


def pipe_in_batches(
    component: Any, stream: Iterable[Doc], batch_size: int, predict: Callable[[Sequence[Doc]], Any]
) -> Iterator[Doc]:
    for docs in minibatch(stream, size=batch_size):
        try:
            predictions = predict(docs)
        except Exception:
            # Once more one by one, so that only the Doc at fault reaches the error handler.
            yield from Pipe.pipe(component, docs)
        else:
            component.set_annotations(docs, predictions)
            yield from docs
