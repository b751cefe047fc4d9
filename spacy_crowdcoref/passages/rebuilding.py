"""A whole text put together again from its passages, where the unsplit task is not at hand."""

from collections.abc import Iterable

from ..data.fields import Mention
from ..data.records import Document, Topic
from ..data.speakers import speakers_of, with_speakers
from .origins import origin_mentions, origin_topic, part_of


def whole_text(tasks: Iterable[Topic]) -> Topic | None:
    """From one text's tasks or results. None if a passage is missing."""
    passages = {
        part.number: (part, task) for task in tasks if (part := part_of(task)) and not part.round
    }
    if not passages or {part.count for part, _ in passages.values()} != {len(passages)}:
        return None
    tokens: list[str] = []
    spaces: list[bool] = []
    speakers: list[str | None] = []
    sentence_starts: list[int] = []
    documents: dict[str, Document] = {}
    mentions: list[Mention] = []
    for _, (part, task) in sorted(passages.items()):
        shift = part.excerpts[0].start
        # What comes before this is context, which the previous passage has given.
        own = len(tokens) - shift
        tokens += task.tokens[own:]
        spaces += (task.spaces or ())[own:]
        speakers += (speakers_of(task) or [None] * len(task.tokens))[own:]
        sentence_starts += [start + shift for start in task.sentence_starts if start >= own]
        for document in task.documents:
            moved = Document(document.id, document.start + shift, extra=document.extra)
            documents.setdefault(document.id, moved)
        mentions += origin_mentions(task)
    whole = Topic(
        origin_topic(task),
        tuple(tokens),
        spaces=tuple(spaces) or None,
        sentence_starts=tuple(sentence_starts),
        documents=tuple(documents.values()),
        mentions=tuple(mentions),
        meta=task.meta,
    )
    return with_speakers(whole, speakers)
