"""Which words tell entities apart, learnt from the passages' own chains, in any language.

A name stays within one entity of a passage, while a pronoun or an article is spread over many.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from math import log, sqrt

from ..data.fields import Mention
from .results import Result
from .text import Text

# Words are compared by their first letters, which passes over most inflection.
_STEM = 5
# The end of a long mention is mostly about other things.
_FIRST_TOKENS = 8
# What is assumed of a word that no passage has twice.
_PRIOR_PURITY = 0.8

# A weight for each word, of unit length.
Profile = dict[str, float]


class Words:
    def __init__(self, text: Text, passages: Sequence[Result]) -> None:
        self._of = {
            mention: _stems(text, mention)
            for passage in passages
            for mention in chain(*passage.clusters)
        }
        repeats: Counter[str] = Counter()
        same: Counter[str] = Counter()
        entities: Counter[str] = Counter()
        for passage in passages:
            latest: dict[str, int] = {}
            numbered = ((m, n) for n, cluster in enumerate(passage.clusters) for m in cluster)
            for mention, number in sorted(numbered):
                for word in self._of[mention]:
                    repeats[word] += word in latest
                    same[word] += latest.get(word) == number
                    latest[word] = number
            for cluster in passage.clusters:
                entities.update({word for mention in cluster for word in self._of[mention]})
        total = sum(len(passage.clusters) for passage in passages)
        # A word's purity is how often its next use in a passage is for the same entity.
        self._weight = {
            word: ((same[word] + _PRIOR_PURITY) / (repeats[word] + 1)) ** 2
            * log(1 + total / entities[word])
            * min(len(word), _STEM)
            for word in repeats
        }

    def profile(self, mentions: Iterable[Mention]) -> Profile:
        counts: dict[str, float] = defaultdict(float)
        for mention in mentions:
            for word in (words := self._of[mention]):
                counts[word] += 1 / len(words)
        weights = {word: sqrt(count) * self._weight[word] for word, count in counts.items()}
        length = sqrt(sum(weight**2 for weight in weights.values()))
        return {word: weight / length for word, weight in weights.items()}

    def telling(self, mention: Mention, entity: Profile) -> float:
        """High for a short mention with words that are typical of the entity, and of no other."""
        words = (word for word in self._of[mention] if "\t" not in word)
        weight = sum(self._weight[word] * entity[word] for word in words)
        return weight / sqrt(max(mention[1] - mention[0], 3))


def similarity(one: Profile, other: Profile) -> float:
    """The cosine."""
    if len(one) > len(other):
        one, other = other, one
    return sum([weight * other[word] for word, weight in one.items() if word in other])


def _stems(text: Text, mention: Mention) -> list[str]:
    start, end = mention
    tokens = text.tokens[start : min(end, start + _FIRST_TOKENS)]
    stems = [token.casefold()[:_STEM] for token in tokens if any(map(str.isalnum, token))]
    # "I" tells nothing, but one speaker's "I" does.
    if len(stems) == 1 and len(stems[0]) < _STEM and text.speakers and text.speakers[start]:
        stems.append(f"{stems[0]}\t{text.speakers[start]}")
    return list(dict.fromkeys(stems))
