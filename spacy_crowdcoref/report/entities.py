"""A text's entities, each with one number and one name for the whole report."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import sqrt
from typing import Any

from ..data.fields import Mention
from ..data.records import Topic
from ..data.speakers import speakers_of
from ..data.views import clusters_of
from ..web.display import plain_text

_MOST_CHARACTERS = 80
# Longer words make no better name, and far longer ones a worse.
_NAME_LENGTH, _LONGEST_NAME = 10, 20


def words_of(text: Topic, span: Mention) -> str:
    """A long span loses its middle, since spans differ at their ends."""
    words, half = plain_text(text, *span).strip(), _MOST_CHARACTERS // 2
    return words if len(words) <= _MOST_CHARACTERS else f"{words[:half]}…{words[-half:]}"


class Entities:
    """Chains of two or more are numbered from 1, in the order of their first mentions."""

    def __init__(self, result: Topic) -> None:
        self.chains = [chain for chain in clusters_of(result) if len(chain) > 1]
        self.number = {span: n for n, chain in enumerate(self.chains, 1) for span in chain}
        self._words = {span: words_of(result, span) for c in clusters_of(result) for span in c}
        self._uses = Counter(words.casefold() for words in self._words.values())
        self._lower_case = {token for token in result.tokens if token.islower()}
        self._speakers = speakers_of(result)
        self._names = [self._best_name(chain) for chain in self.chains]

    def first_mention(self, span: Mention) -> Mention:
        return self.chains[self.number[span] - 1][0] if span in self.number else span

    def name(self, number: int) -> str:
        return self._names[number - 1]

    def listed(self) -> list[dict[str, Any]]:
        """For the page's list, where any of an entity's words finds it."""
        return [
            {"name": name, "words": list(dict.fromkeys(map(self._words.get, c))), "mentions": c}
            for name, c in zip(self._names, self.chains, strict=True)
        ]

    def _best_name(self, chain: Iterable[Mention]) -> str:
        """Words that are often used for this entity, seldom for another, and are no pronoun."""
        spellings: dict[str, list[Mention]] = defaultdict(list)
        for span in chain:
            spellings[self._words[span].casefold()].append(span)

        def score(words: str) -> float:
            uses = len(spellings[words])
            length = min(len(words), _NAME_LENGTH) * min(_LONGEST_NAME / (len(words) + 1), 1)
            like_pronoun = words in self._lower_case
            return uses / sqrt(self._uses[words]) * length**2 * (0.02 if like_pronoun else 1)

        best = max(spellings, key=score)
        span = spellings[best][0]
        # In a dialogue, several entities may have no other name than "I".
        speaker = self._speakers and self._speakers[span[0]]
        if speaker and (len(best) == 1 or best in self._lower_case):
            return f"{self._words[span]} (said by {speaker})"
        return self._words[span]
