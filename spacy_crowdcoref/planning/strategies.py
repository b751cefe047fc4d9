"""The ways to spend labels, and what each would have given on a crowd that did more."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..data.readings import has_reading, with_reading
from ..data.records import Topic
from .replay import Aggregate, Choose, Replayed, by_gain, replay, rotated

PEOPLE = (1, 2, 3, 5)
# Labels for each mention that questions add.
QUESTIONS = (0.25, 0.5)
_MOST_RUNS = 5
_ROUNDS = 4


class Strategy(NamedTuple):
    people: int
    resolver: bool = False
    questions: float = 0.0

    def __str__(self) -> str:
        parts = [f"{self.people} {'person' if self.people == 1 else 'people'}"] * bool(self.people)
        parts += ["resolver"] * self.resolver
        return " + ".join(parts + [f"{self.questions:g} in questions"] * bool(self.questions))


def outcomes(
    crowd: Sequence[Topic], aggregate: Aggregate, *, depth: int, choose: Choose = by_gain
) -> dict[Strategy, list[Replayed]]:
    """Each strategy that `depth` people on every topic can show, once with each of them first."""
    crowds = {False: [with_reading(topic, None) for topic in crowd]}
    if all(map(has_reading, crowd)):
        crowds[True] = list(crowd)
    found: dict[Strategy, list[Replayed]] = {}
    for resolver, topics in crowds.items():
        if resolver:
            found[Strategy(0, True)] = list(replay(topics, aggregate, people=0))
        for run in range(min(depth, _MOST_RUNS)):
            for strategy, outcome in _run(rotated(topics, run), aggregate, resolver, depth, choose):
                found.setdefault(strategy, []).append(outcome)
    return found


def _run(
    crowd: Sequence[Topic], aggregate: Aggregate, resolver: bool, depth: int, choose: Choose
) -> Iterator[tuple[Strategy, Replayed]]:
    for people in (n for n in PEOPLE if n <= depth):
        # Doubt shows only between two opinions: a person's and the resolver's, or two people's.
        rounds = _rounds(depth - people) if people == (1 if resolver else 2) else []
        steps = replay(crowd, aggregate, people=people, rounds=rounds, choose=choose)
        for done, outcome in enumerate(steps):
            if not done or sum(rounds[:done]) in QUESTIONS:
                yield Strategy(people, resolver, float(sum(rounds[:done]))), outcome


def _rounds(spare_people: int) -> list[float]:
    """Each round needs another person. Many small rounds choose better than one large."""
    step = QUESTIONS[-1] / _ROUNDS
    by_people = [[], [2 * step], [2 * step] * 2, [step, step, 2 * step], [step] * _ROUNDS]
    return by_people[min(spare_people, _ROUNDS)]
