"""The texts with every answer, in passages that are packed one by one and opened when shown.

web/passages.js describes a passage's fields.
"""

import base64
import gzip
import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..aggregators.answers import DO
from ..data.confidence import UNSURE_BELOW
from ..data.fields import LABELS, Mention
from ..data.records import Topic
from ..data.reviews import without_reviewed
from ..runtime.progress import track
from ..web.display import documents_in, pieces, plain_text
from .excerpts import clipped, distinct_answers
from .readings import UNKNOWN, Reading
from .study import Study

# With the plotting library and the largest tables, this keeps a report under 20 MB.
MOST_BYTES = 9_000_000
MOST_PASSAGES = 5000
# A longer topic is cut at the next sentence, or at twice this length.
_PASSAGE_TOKENS = 2000


@dataclass(frozen=True)
class Passage:
    topic: int  # its position in the study
    title: str
    tokens: range
    mentions: range


@dataclass(frozen=True)
class Packed:
    # For each passage that was kept, in the corpus's order.
    entries: list[dict[str, Any]]
    passages_left_out: int
    mentions_left_out: int


def pack(study: Study, wanted: Sequence[int]) -> Packed:
    """As many passages as fit: those with the `wanted` mentions in turn, then the least sure."""
    passages, describer = list(_passages(study)), _Describer(study)
    unsure = [int((study.confidence[p.mentions] < UNSURE_BELOW).sum()) for p in passages]
    holding = np.searchsorted([p.mentions.stop for p in passages], wanted, side="right").tolist()
    by_doubt = sorted(range(len(passages)), key=lambda place: -unsure[place])
    ranking = list(dict.fromkeys([*holding, *by_doubt]))
    entries, room = {}, MOST_BYTES
    for place in track(ranking[:MOST_PASSAGES], "Packing texts", "passages"):
        passage = passages[place]
        entry = {
            "title": passage.title,
            "start": passage.mentions.start,
            "end": passage.mentions.stop,
            "unsure": unsure[place],
            "packed": _packed(describer.describe(passage)),
        }
        room -= len(json.dumps(entry))
        if room < 0:
            break
        entries[place] = entry
    left_out = [passage for place, passage in enumerate(passages) if place not in entries]
    return Packed(
        [entries[place] for place in sorted(entries)],
        len(left_out),
        sum(len(passage.mentions) for passage in left_out),
    )


def _packed(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _passages(study: Study) -> Iterator[Passage]:
    for position, text in enumerate(study.votes.texts):
        cuts = _cuts(sorted({*text.sentence_starts, *text.document_starts}), len(text.tokens))
        first = int(study.votes.topic_starts[position])
        firsts = [first + bisect_left(text.mentions, (cut, 0)) for cut in cuts]
        for part in range(1, len(cuts)):
            suffix = f", part {part} of {len(cuts) - 1}" if len(cuts) > 2 else ""
            tokens, mentions = (range(edges[part - 1], edges[part]) for edges in (cuts, firsts))
            yield Passage(position, clipped(text.id) + suffix, tokens, mentions)


def _cuts(sentence_starts: Sequence[int], size: int) -> list[int]:
    cuts, stops = [0], [*sentence_starts, size]
    while cuts[-1] + _PASSAGE_TOKENS < size:
        stop = stops[bisect_left(stops, cuts[-1] + _PASSAGE_TOKENS)]
        cuts.append(min(stop, cuts[-1] + 2 * _PASSAGE_TOKENS))
    return cuts if cuts[-1] == size > 0 else [*cuts, size]


class _Describer:
    def __init__(self, study: Study) -> None:
        self._study = study
        votes, consensus = study.votes, study.consensus
        self._answers, self._chosen = distinct_answers(study)
        self._first_vote = np.concatenate([[0], np.cumsum(votes.per_mention())])
        joins = np.flatnonzero((consensus.label == DO) & (consensus.target >= 0))
        self._next = dict(zip(consensus.target[joins].tolist(), joins.tolist(), strict=True))
        # Chains of two or more are numbered from 1 in each topic. Other mentions get 0.
        self._size = np.bincount(consensus.entity)[consensus.entity]
        started = np.cumsum([0, *(consensus.entity == consensus.mention) & (self._size > 1)])
        earlier = started[votes.topic_starts[votes.topic_of_mention()]]
        self._chain = (started[consensus.entity + 1] - earlier) * (self._size > 1)

    def describe(self, passage: Passage) -> dict[str, Any]:
        votes, topic = self._study.votes, self._study.topics[passage.topic]
        spans, first = votes.texts[passage.topic].mentions, int(votes.topic_starts[passage.topic])
        own = {number: spans[number - first] for number in passage.mentions}
        rejecters = _rejecters(topic)
        mentions = [self._mention(number, rejecters.get(own[number])) for number in own]
        cited = {*own, *(number for mention in mentions for number in _cited(mention))}
        rows = slice(*self._first_vote[[passage.mentions.start, passage.mentions.stop]])
        voters = np.unique(votes.annotator[rows]).tolist()
        return {
            "blocks": [
                {"document": name, "pieces": pieces(topic, own, start, end)}
                for name, start, end in documents_in(
                    topic, passage.tokens.start, passage.tokens.stop
                )
            ],
            "mentions": mentions,
            "cited": {
                n: [clipped(plain_text(topic, *spans[n - first]).strip()), int(self._chain[n])]
                for n in sorted(cited)
            },
            "names": {voter: votes.annotators[voter] for voter in voters},
            "trusted": [voter for voter in voters if votes.trusted[voter]],
        }

    def _mention(self, number: int, rejecters: list[str] | None) -> dict[str, Any]:
        study = self._study
        gold, state = study.gold, study.weights.autoencoder
        support = float(study.votes.support[number])
        complexity = np.nan if state is None else state.complexity[number]
        described = {
            **_decision(study.consensus, number),
            "confidence": float(study.confidence[number]),
            "answers": self._answers_to(number),
            "size": int(self._size[number]),
            "next": self._next.get(number),
            "rejecters": rejecters,
            "support": round(support, 2) if support < 1 else None,
            "complexity": None if np.isnan(complexity) else float(f"{complexity:.3g}"),
        }
        if gold and gold.reading.label[number] != UNKNOWN:
            described["gold"] = _decision(gold.reading, number)
        return {name: value for name, value in described.items() if value is not None}

    def _answers_to(self, number: int) -> list[dict[str, Any]]:
        study, votes = self._study, self._study.votes
        answers: dict[int, dict[str, Any]] = {}
        for row in range(self._first_vote[number], self._first_vote[number + 1]):
            answer = int(self._chosen[row])
            if answer not in answers:
                answers[answer] = {
                    "label": LABELS[self._answers.label[answer]],
                    "antecedents": votes.antecedents(int(self._answers.target[answer])),
                    "agrees": bool(study.verdicts.right[row]),
                    "votes": [],
                }
            weight = round(float(study.weights.values[row]), 2)
            named = votes.antecedents(int(votes.target[row]))
            answers[answer]["votes"].append([int(votes.annotator[row]), weight, *named])
        return list(answers.values())


def _decision(reading: Reading, number: int) -> dict[str, Any]:
    antecedents = reading.antecedents(int(reading.target[number]))
    return {"label": LABELS[reading.label[number]], "antecedents": antecedents}


def _cited(mention: dict[str, Any]) -> Iterator[int]:
    """The mentions whose words are shown with this one. They may be in another passage."""
    yield from mention["antecedents"]
    if "gold" in mention:
        yield from mention["gold"]["antecedents"]
    for answer in mention["answers"]:
        yield from answer["antecedents"]
        for _annotator, _weight, *named in answer["votes"]:
            yield from named


def _rejecters(topic: Topic) -> dict[Mention, list[str]]:
    names: dict[Mention, list[str]] = {}
    for annotation in without_reviewed(topic).annotations:
        for span in annotation.rejected:
            names.setdefault(span, []).append(annotation.annotator)
    return names
