"""What the words of a mention show, in any language: every word list is counted from the corpus."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ..votes import Ints, Text, Votes

PRONOUN, NAME, NOMINAL = range(3)
FORMS = 3

PRONOUNS = 40
OPENERS = 30
_COMMON_WORDS = 50
_LEAST_COUNT = 5
_CONTENT_WORDS = 3
ABSENT = -1


@dataclass(frozen=True)
class Lexicon:
    # The most frequent one-word mentions: mostly pronouns, with a few leading names.
    pronouns: Sequence[str] = ()
    # The most frequent first words of longer mentions: mostly determiners.
    openers: Sequence[str] = ()
    # The most frequent words of the text, which two mentions may share by chance.
    common: Sequence[str] = ()

    @classmethod
    def count(cls, texts: Sequence[Text]) -> "Lexicon":
        alone, opening, overall = Counter[str](), Counter[str](), Counter[str]()
        for text in texts:
            words = [token.casefold() for token in text.tokens]
            overall.update(words)
            alone.update(words[start] for start, end in text.mentions if end - start == 1)
            opening.update(words[start] for start, end in text.mentions if end - start > 1)
        return cls(_top(alone, PRONOUNS), _top(opening, OPENERS), _top(overall, _COMMON_WORDS))


def _top(counts: Counter[str], limit: int) -> list[str]:
    frequent = [word for word, count in counts.items() if count >= _LEAST_COUNT]
    return sorted(frequent, key=lambda word: (-counts[word], word))[:limit]


@dataclass(frozen=True)
class Words:
    """One row per mention. Ids of strings are equal only within a topic."""

    start: Ints
    end: Ints
    sentence: Ints
    document: Ints
    form: Ints
    pronoun: Ints  # its place in the lexicon, or PRONOUNS
    opener: Ints  # its place in the lexicon, or OPENERS
    string: Ints
    last_word: Ints
    content: Ints  # (mentions, 3) the last uncommon words, or ABSENT


def describe(votes: Votes, lexicon: Lexicon) -> Words:
    pronouns = {word: place for place, word in enumerate(lexicon.pronouns)}
    openers = {word: place for place, word in enumerate(lexicon.openers)}
    common = set(lexicon.common)
    values: list[int] = []
    sentences, documents = [], []
    used = 0
    for text in votes.texts:
        folded = [token.casefold() for token in text.tokens]
        ids: dict[Hashable, int] = {}
        for start, end in text.mentions:
            words = tuple(folded[start:end])
            pronoun = pronouns.get(words[0], PRONOUNS) if len(words) == 1 else PRONOUNS
            opener = openers.get(words[0], OPENERS) if len(words) > 1 else OPENERS
            form = NAME if text.tokens[end - 1][0].isupper() else NOMINAL
            content = [word for word in dict.fromkeys(words) if word not in common]
            content = content[-_CONTENT_WORDS:]
            values += (start, end, PRONOUN if pronoun < PRONOUNS else form, pronoun, opener)
            values += [used + ids.setdefault(key, len(ids)) for key in (words, words[-1], *content)]
            values += [ABSENT] * (_CONTENT_WORDS - len(content))
        used += len(ids)
        starts = [start for start, _ in text.mentions]
        sentences.append(np.searchsorted(text.sentence_starts, starts, side="right"))
        documents.append(np.searchsorted(text.document_starts, starts, side="right"))
    table = np.array(values, dtype=np.int64).reshape(-1, 7 + _CONTENT_WORDS)
    columns = np.ascontiguousarray(table.T)
    return Words(
        start=columns[0],
        end=columns[1],
        sentence=np.concatenate(sentences),
        document=np.concatenate(documents),
        form=columns[2],
        pronoun=columns[3],
        opener=columns[4],
        string=columns[5],
        last_word=columns[6],
        content=columns[7:].T,
    )
