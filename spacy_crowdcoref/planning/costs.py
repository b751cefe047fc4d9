"""Working time, at the pace of a pilot."""

from collections.abc import Sequence
from typing import NamedTuple

from ..data.records import Topic
from ..data.reviews import ACTIVE_SECONDS
from .replay import label_count

# An assumed reading speed of 200 words a minute. It only divides the pilot's measured time
# between reading and deciding, which matters for questions: few decisions, the same reading.
_SECONDS_PER_WORD = 60 / 200
_LARGEST_READING_SHARE = 0.8


class Pace(NamedTuple):
    seconds_per_decision: float
    seconds_per_word: float

    @classmethod
    def of(cls, pilot: Sequence[Topic], seconds_per_label: float | None) -> "Pace | None":
        """None if the pilot's annotations were not timed, and no pace is given."""
        passes = [
            (
                label_count(annotation),
                len(topic.tokens),
                (annotation.extra or {}).get(ACTIVE_SECONDS),
            )
            for topic in pilot
            for annotation in topic.annotations
        ]
        if seconds_per_label is not None:
            passes = [(labels, words, labels * seconds_per_label) for labels, words, _ in passes]
        timed = [own for own in passes if isinstance(own[2], int | float) and own[0] and own[2] > 0]
        if not timed:
            return None
        labels, words, seconds = map(sum, zip(*timed, strict=True))
        reading = min(words * _SECONDS_PER_WORD, seconds * _LARGEST_READING_SHARE)
        return cls((seconds - reading) / labels, reading / words)

    def hours(self, labels: float, words: float) -> float:
        return (labels * self.seconds_per_decision + words * self.seconds_per_word) / 3600
