"""The recipe `corefi` (Bornstein et al. 2020, section 2.1): short mentions that never overlap."""

from collections.abc import Iterator

from spacy.tokens import Doc, Span, Token

from .requirements import require

_WORD_CLASSES = {"NOUN", "PROPN", "PRON", "VERB"}
# Entity types that are amounts rather than names.
_AMOUNTS = {"CARDINAL", "ORDINAL"}


def corefi_mentions(doc: Doc) -> Iterator[Span]:
    """Names whole, and each other noun, pronoun and verb alone."""
    require(doc, "corefi", "POS")
    names = {span.start: span for span in doc.ents if span.label_ not in _AMOUNTS}
    start = 0
    while start < len(doc):
        end = start + 1
        if start in names:
            end = names[start].end
            yield _bare(doc[start:end])
        elif doc[start].pos_ in _WORD_CLASSES:
            while end < len(doc) and end not in names and _continue_name(doc[end - 1], doc[end]):
                end += 1
            yield doc[start:end]
        start = end


def _continue_name(before: Token, token: Token) -> bool:
    return before.pos_ == token.pos_ == "PROPN" and not token.is_sent_start


def _bare(name: Span) -> Span:
    """Without the article or the possessive ending that entity recognisers often include."""
    start = int(len(name) > 1 and name[0].pos_ == "DET")
    end = len(name) - (len(name) > start + 1 and name[-1].pos_ == "PART")
    return name[start:end]
