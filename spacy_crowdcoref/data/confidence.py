"""What a result's confidence is taken to mean, wherever it is shown or acted on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from ..errors import CrowdCorefError, at, show
from . import fields
from .fields import Mention
from .records import Link, Topic
from .views import clusters_of

# A decision with less confidence is unsure: it is marked in pages, and campaigns review it.
# It marks about the sixth of the mentions on which people disagree; see docs/entity.md.
UNSURE_BELOW = 0.8
# In a link's extra fields: the other answers that had support, the likeliest first.
ALTERNATIVES = "crowdcoref_alternatives"


class Alternative(NamedTuple):
    label: str
    antecedents: tuple[Mention, ...]
    probability: float


def alternatives_of(link: Link) -> list[Alternative]:
    with at(f"mention {show(link.mention)}: {ALTERNATIVES!r}"):
        given = fields.as_list((link.extra or {}).get(ALTERNATIVES) or (), "it")
        return [_as_alternative(item) for item in given]


def _as_alternative(item: object) -> Alternative:
    given = fields.as_object(item, "an alternative")
    probability = given.get("probability")
    if not isinstance(probability, int | float) or not 0 <= probability <= 1:
        raise CrowdCorefError(f"'probability' must be from 0 to 1, not {show(probability)}")
    antecedents = fields.as_mentions(given.get("antecedents") or (), "'antecedents'")
    return Alternative(fields.as_label(given.get("label")), antecedents, probability)


def wrong_mentions(gold: Topic, result: Topic) -> dict[Mention, bool]:
    """Whether each gold mention is wrong: the nearest earlier gold mention in its predicted cluster
    is of another entity, or there is none although it is not its entity's first."""
    first = {mention: cluster[0] for cluster in clusters_of(gold) for mention in cluster}
    found = {
        mention: first[previous]
        for cluster in clusters_of(result)
        for previous, mention in pairwise(span for span in cluster if span in first)
    }
    return {mention: found.get(mention, mention) != entity for mention, entity in first.items()}


@dataclass
class Quality:
    """What the confidences of some results add up to."""

    mentions: int = 0
    expected_wrong: float = 0.0
    unsure: int = 0

    @classmethod
    def of(cls, results: Iterable[Topic]) -> Self:
        quality = cls()
        for result in results:
            quality.add(result)
        return quality

    def add(self, result: Topic) -> None:
        self.count([link.confidence for link in result.links or () if link.confidence is not None])

    def count(self, confidences: Sequence[float]) -> Self:
        self.mentions += len(confidences)
        self.expected_wrong += len(confidences) - sum(confidences)
        self.unsure += sum(confidence < UNSURE_BELOW for confidence in confidences)
        return self

    def sentence(self, *, calibrated: bool = True) -> str:
        """Only a calibrated confidence says how many mentions are wrong."""
        unsure = f"{self.unsure:,} unsure (confidence under {UNSURE_BELOW})"
        if not calibrated or not self.mentions:
            return f"Of {self.mentions:,} mentions, {unsure}."
        return (
            f"Of {self.mentions:,} mentions, about {self.expected_wrong:,.0f} expected to be wrong "
            f"({self.expected_wrong / self.mentions:.0%}) and {unsure}. "
            "This cannot see mistakes that the whole crowd shares."
        )
