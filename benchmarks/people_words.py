"""Counts the word lists of the recipe `people-and-places` from the training part of LitBank."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import spacy
from measures import data_parser
from spacy.tokens import Doc

from spacy_crowdcoref import read, topic_to_doc
from spacy_crowdcoref.data.views import mentions_of
from spacy_crowdcoref.mentions import people
from spacy_crowdcoref.mentions.parsing import annotated
from spacy_crowdcoref.mentions.phrases import heads_a_phrase, is_premodifier


def word_lists(texts: Iterable[tuple[Doc, Iterable[tuple[int, int]]]]) -> dict[str, str]:
    """Nouns whose phrases are mostly marked, and words that the rules would take in error."""
    seen, marked, common, guessed = Counter(), Counter(), set(), Counter()
    for doc, mentions in texts:
        heads = {doc[start:end].root.i for start, end in mentions}
        for head in filter(heads_a_phrase, doc):
            word = people.word_of(head)
            if head.pos_ in ("NOUN", "PROPN") and word.isalpha() and not is_premodifier(head):
                seen[word] += 1
                marked[word] += head.i in heads
                if head.is_lower:
                    common.add(word)
                guessed[word] += head.pos_ == "PROPN" or word.endswith(people.ENDINGS)
    return {
        "wanted": " ".join(sorted(word for word in common if marked[word] >= seen[word] / 2)),
        "unwanted": " ".join(
            sorted(w for w in seen if guessed[w] and seen[w] > 1 and marked[w] < seen[w] / 3)
        ),
    }


def main() -> None:
    nlp = spacy.load("en_core_web_sm")
    gold = read(data_parser(__doc__).parse_args().data / "training" / "litbank.jsonl")
    lists = word_lists((annotated(topic_to_doc(t, nlp), nlp), mentions_of(t)) for t in gold)
    Path(people.__file__).with_suffix(".json").write_text(json.dumps(lists, indent=1) + "\n")


if __name__ == "__main__":
    main()
