"""A question task: a consensus, with the mentions about which a further person is asked."""

from collections.abc import Iterable

from ..errors import CrowdCorefError, at, show
from .fields import DO, Mention, as_mentions
from .records import Link, Topic, named, unchecked_replace
from .views import links_of

QUESTIONS = "crowdcoref_questions"


def questions_of(topic: Topic) -> tuple[Mention, ...] | None:
    """None if the topic is no question task."""
    given = (topic.extra or {}).get(QUESTIONS)
    if given is None:
        return None
    with at(f"topic {show(topic.id)}"):
        asked = as_mentions(given, repr(QUESTIONS))
        if stray := set(asked).difference(topic.mentions or (), named(topic)):
            raise CrowdCorefError(f"{QUESTIONS!r} has {show(min(stray))}, which is no mention")
    return asked


def with_questions(topic: Topic, asked: Iterable[Mention]) -> Topic:
    spans = [list(span) for span in sorted(asked)]
    return unchecked_replace(topic, extra={**(topic.extra or {}), QUESTIONS: spans})


def settled_links(topic: Topic) -> list[Link]:
    """What a person who answers the questions may know: the other mentions' bare links.

    A chain is thereby cut at each question, so its two parts do not give the answer away.
    """
    asked = set(questions_of(topic) or ())
    return [
        Link(link.mention, link.label, link.antecedents if link.label == DO else ())
        for link in links_of(topic)
        if link.mention not in asked
    ]
