"""The lines of a topic that did not come from CoNLL-U, in a form that the validator accepts."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from unicodedata import normalize

from ...data.fields import Cluster
from ...data.records import Topic
from ...data.source import Word, parse_of
from ..common.brackets import cell
from ..common.losses import Losses
from .reading import NO_FINAL_SPACE

_UPOS = re.compile("ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X")
_UNIVERSAL_RELATION = re.compile(
    "(acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|clf|compound|conj|cop|csubj|dep|det|discourse"
    "|dislocated|expl|fixed|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl|orphan"
    "|parataxis|punct|reparandum|vocative|xcomp)(:[a-z]+)?"
)
_FEATURE = re.compile(
    r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*"
)
# CorefUD's entity types, with the labels that spaCy's pipelines and ACE have for them.
_ENTITY_TYPES = {
    "person": "PER",
    "place": "GPE LOC FAC",
    "organization": "ORG",
    "object": "PRODUCT VEH WEA",
    "time": "DATE",
    "number": "CARDINAL ORDINAL QUANTITY MONEY PERCENT",
    "abstract": "LAW LANGUAGE WORK_OF_ART",
    **dict.fromkeys(("event", "animal", "plant", "substance"), ""),
}
_UNPARSED = Word("", "X", "", "", -1, "")


def entity_type(label: str) -> str:
    names = (n for n, own in _ENTITY_TYPES.items() if label.upper() in (n.upper(), *own.split()))
    return next(names, "")


def plain_lines(
    topic: Topic,
    clusters: Sequence[Cluster],
    sentence_ids: set[str],
    losses: Losses,
    *,
    is_last: bool,
) -> Iterator[str]:
    """Without coreference. `sentence_ids` has the prefixes that the file's sentences have used."""
    name = _fitted(topic.id, losses)
    yield f"# newdoc id = {name}"
    plain = re.sub(r"[\s/]", "_", name)
    prefix = next(p for n in count() if (p := f"{plain}.{n}" if n else plain) not in sentence_ids)
    sentence_ids.add(prefix)
    documents = {document.start: _fitted(document.id, losses) for document in topic.documents}
    inside = {token for cluster in clusters for s, e in cluster for token in range(s + 1, e)}
    wanted = {0, *topic.sentence_starts, *documents}
    losses["sentence breaks inside a mention"] += len(wanted & inside)
    spaces = topic.spaces or [True] * len(topic.tokens)
    words = [_fitted(token, losses) for token in topic.tokens]
    parse = parse_of(topic) or [_UNPARSED] * len(words)
    for number, (start, end) in enumerate(pairwise(sorted({*wanted - inside, len(words)})), 1):
        if start in documents:
            yield f"# crowdcoref_document = {documents[start]}"
        yield f"# sent_id = {prefix}-{number}"
        yield "# text = " + "".join(words[t] + " " * spaces[t] for t in range(start, end)).strip()
        for token, analysis in enumerate(_analyses(parse, start, end), start):
            key = NO_FINAL_SPACE if token == len(words) - 1 and not is_last else "SpaceAfter"
            misc = "_" if spaces[token] else f"{key}=No"
            yield "\t".join([str(token - start + 1), words[token], *analysis, "_", misc])
        yield ""


def _fitted(text: str, losses: Losses) -> str:
    fitted = re.sub("  +", " ", cell(text, losses))
    composed = normalize("NFC", fitted)
    losses["separate accents, now joined to their letters"] += composed != fitted
    return composed


def _analyses(parse: Sequence[Word], start: int, end: int) -> Iterator[list[str]]:
    """The columns from LEMMA to DEPREL. What has no head in the sentence hangs from its root."""
    root = next((t for t in range(start, end) if not start <= parse[t].head < end), start)
    for token in range(start, end):
        word = parse[token]
        features = sorted(filter(_FEATURE.fullmatch, word.feats.split("|")), key=str.lower)
        if token == root:
            head, relation = 0, "root"
        elif start <= word.head < end and word.head != token:
            head, relation = word.head - start + 1, _relation(word.deprel)
        else:
            head, relation = root - start + 1, "dep"
        yield [
            _fitted(word.lemma, Losses()) or "_",
            word.upos if _UPOS.fullmatch(word.upos) else "X",
            re.sub(r"\s", "_", word.xpos) or "_",
            "|".join(features) or "_",
            str(head),
            relation,
        ]


def _relation(label: str) -> str:
    """The label of another scheme, such as `pobj`, is kept as a subtype: `dep:pobj`."""
    if _UNIVERSAL_RELATION.fullmatch(label):
        return label
    return f"dep:{re.sub('[^a-z]', '', label.lower())}".removesuffix(":")
