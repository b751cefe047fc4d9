"""The recipe `people-and-places`: noun phrases for the kinds of entity that LitBank marks.

Those are people, places, buildings, vehicles and organisations, in English. The rules were written
on 87 texts of LitBank (Bamman et al. 2020), and `benchmarks/people_words.py` counted the words in
`people.json` from the same texts. The five on which the recipe is measured were not among them.
"""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from spacy.tokens import Doc, Span, Token

from .phrases import heads_a_group, heads_a_phrase, is_premodifier, phrase_of
from .requirements import require

_NOT_THESE = {"DATE", "TIME", "LAW", "EVENT", "LANGUAGE", "MONEY", "QUANTITY", "CARDINAL"}
_PLACES = {"GPE", "LOC"}
_PERSONAL = {
    *("i", "me", "my", "myself", "we", "us", "our", "ourselves"),
    *("you", "your", "yourself", "yourselves", "thou", "thee", "thy", "ye"),
    *("he", "him", "his", "himself", "she", "her", "herself"),
    *("they", "them", "their", "themselves"),
    *("anybody", "anyone", "everybody", "everyone", "nobody", "somebody", "someone"),
}
# Nouns of these endings are mostly people or places, unless the list says otherwise.
ENDINGS = ("man", "ist", "ian", "maid", "boy", "girl", "folk", "keeper", "house", "room", "yard")


def people_and_places(doc: Doc) -> Iterator[Span]:
    require(doc, "people-and-places", "POS", "DEP")
    for head in doc:
        if head.pos_ == "PRON" and head.lower_ in _PERSONAL:
            yield doc[head.i : head.i + 1]
        elif heads_a_phrase(head) and _is_wanted(head):
            yield _bare(phrase_of(head))
            if heads_a_group(head) and all(map(_is_wanted, head.conjuncts)):
                yield _bare(phrase_of(head, coordinated=True))


def _bare(phrase: Span) -> Span:
    """Without a possessive ending."""
    return phrase[:-1] if len(phrase) > 1 and phrase[-1].tag_ == "POS" else phrase


def word_of(head: Token) -> str:
    return (head.lemma_ or head.text).lower()


def _is_wanted(head: Token) -> bool:
    if head.pos_ == "PRON":
        return head.lower_ in _PERSONAL or _takes_who(head)
    if is_premodifier(head):
        return head.ent_type_ in _PLACES
    wanted, unwanted = _word_lists()
    word = word_of(head)
    if word in wanted or _takes_who(head):
        return True
    if word in unwanted:
        return False
    if head.pos_ == "PROPN":
        return head.ent_type_ not in _NOT_THESE and head.text[0].isupper()
    return head.pos_ == "NOUN" and word.endswith(ENDINGS)


def _takes_who(head: Token) -> bool:
    clauses = (child for child in head.rights if child.dep_ in ("relcl", "acl:relcl"))
    return any(clause.left_edge.lower_ in ("who", "whom") for clause in clauses)


@cache
def _word_lists() -> tuple[frozenset[str], frozenset[str]]:
    lists = json.loads(files(__package__).joinpath("people.json").read_text("utf-8"))
    return frozenset(lists["wanted"].split()), frozenset(lists["unwanted"].split())
