"""Writing and scoring, for records and Docs alike."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Union

from ..data.records import Topic, unique_topics
from ..errors import CrowdCorefError
from ..formats.common.files import PathLike
from ..io import corpus as io
from ..scoring import corpus as scoring

if TYPE_CHECKING:
    from ..doc.conversion import Doc

Texts = Iterable[Union[Topic, "Doc"]]


def write(
    topics: Texts, path: PathLike, *, format: str | None = None, singletons: str = "keep"
) -> None:
    """Write topics or Docs in the format of the extension. A failure leaves an old file intact.

    `singletons="drop"` leaves out the entities of one mention.
    """
    io.write(as_topics(topics), path, format=format, singletons=singletons)


def score(
    key: Texts,
    response: Texts,
    *,
    singletons: str = "keep",
    mentions: str = "all",
    match: str = "exact",
) -> dict[str, Any]:
    """Precision, recall and F1 of each metric, and the CoNLL mean, as fractions of 1.

    `mentions="key"` cuts the response down to the key's mentions and adds those it lacks as
    singletons. `singletons="drop"` applies after that.
    """
    return scoring.score(
        as_topics(key), as_topics(response), singletons=singletons, mentions=mentions, match=match
    )


def as_topics(given: Any) -> list[Topic]:
    """What a caller gave as a corpus, checked to be topics with distinct ids."""
    # Whoever has a Doc has imported spaCy, and nobody else should wait for it.
    if "spacy.tokens" not in sys.modules or isinstance(given, str | bytes):
        return unique_topics(given)
    from ..doc.conversion import Doc, doc_to_topic

    if isinstance(given, Doc):
        raise CrowdCorefError("expected a list of Docs, not one Doc; put it in a list")
    if isinstance(given, Iterable):
        given = [doc_to_topic(item) if isinstance(item, Doc) else item for item in given]
    return unique_topics(given)
