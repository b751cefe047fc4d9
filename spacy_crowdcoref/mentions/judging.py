"""A recipe's mentions against gold ones, span for span."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..data.fields import Mention
from ..data.pairing import counterparts
from ..data.records import Topic
from ..data.views import mentions_of
from ..errors import CrowdCorefError, show_some, warn


@dataclass(frozen=True)
class Judgement:
    right: int
    # Each string with how often it was missed, or found but not in gold.
    missed: Counter[str]
    extra: Counter[str]

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.extra.total(), 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.right + self.missed.total(), 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.extra.total() + self.missed.total(), 1)


def judge(tasks: Sequence[Topic], gold: Sequence[Topic]) -> Judgement:
    """Over the tasks that have gold, which may be tokenised in another way."""
    keys = counterparts(tasks, gold)
    if len(keys) < len(tasks):
        warn(f"there is no gold for {show_some(t.id for t in tasks if t.id not in keys)}")
    right, missed, extra = 0, Counter[str](), Counter[str]()
    for task in tasks:
        if (key := keys.get(task.id)) is not None:
            found, wanted = set(task.mentions or ()), set(mentions_of(key) or key.mentions or ())
            right += len(found & wanted)
            missed.update(_strings(task, wanted - found))
            extra.update(_strings(task, found - wanted))
    if not right + missed.total():
        raise CrowdCorefError("it has no mentions; give a file with gold chains or 'mentions'")
    return Judgement(right, missed, extra)


def _strings(topic: Topic, mentions: Iterable[Mention]) -> Iterator[str]:
    return (" ".join(topic.tokens[start:end]) for start, end in sorted(mentions))
