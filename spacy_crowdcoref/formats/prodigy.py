"""Prodigy's `db-out`: relations, corrected spans, or one of our records under `crowdcoref`."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

from ..data.fields import Mention, as_id, as_int, as_list, as_mention, as_object
from ..data.records import Topic
from .common.exports import Relation, by_topic, coreference_labels, relations_to_clusters, signed
from .common.format import Format, Input
from .common.jsonfile import objects, parsed
from .common.losses import Losses

RECORD_FIELD = "crowdcoref"


def claims(record: Mapping[str, Any]) -> bool:
    tokens = record.get("tokens")
    if "id" in record and isinstance(tokens, list) and all(isinstance(t, str) for t in tokens):
        return False
    return any(key in record for key in ("_input_hash", "relations", RECORD_FIELD, "answer"))


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    found = parsed(
        file.path, lambda task, _: [str(r.get("label") or "") for r in objects(task, "relations")]
    )
    wanted = coreference_labels(label for _, labels in found for label in labels if label)

    def parse(task: Mapping[str, Any], _: int) -> Topic | None:
        if task.get("answer", "accept") != "accept":
            file.losses["rejected or ignored tasks"] += 1
            return None
        person = task.get("_annotator_id") or task.get("_session_id")
        annotator = None if person is None else as_id(person, "'_annotator_id'")
        if RECORD_FIELD in task:
            return signed(Topic.from_dict(task[RECORD_FIELD]), annotator)
        return signed(_topic(task, wanted, file.losses), annotator)

    return by_topic(
        ((line, topic) for line, topic in parsed(file.path, parse) if topic), file.losses
    )


def _topic(task: Mapping[str, Any], wanted: set[str], losses: Losses) -> Topic:
    as_list(task.get("tokens"), "'tokens'")
    tokens = objects(task, "tokens")
    words = tuple(token.get("text", "") for token in tokens)
    spans = tuple(map(span_of, objects(task, "spans")))
    relations = [
        Relation(_end(r, "head"), _end(r, "child"), [str(r["label"])] if r.get("label") else [])
        for r in objects(task, "relations")
    ]
    meta = as_object(task.get("meta") or {}, "'meta'")
    text_hash = hashlib.sha256(ascii(words).encode()).hexdigest()[:16]
    names = [meta.get("id"), task.get("id"), task.get("_input_hash"), text_hash]
    linked = "relations" in task
    return Topic(
        next(name for name in names if name is not None),
        words,
        spaces=tuple(bool(token.get("ws", True)) for token in tokens),
        mentions=None if linked else spans,
        clusters=relations_to_clusters(spans, relations, wanted, losses) if linked else None,
        meta=meta or None,
    )


def span_of(span: Any) -> Mention:
    last = as_int(as_object(span, "a span").get("token_end"), "'token_end'")
    return as_mention([span.get("token_start"), last + 1])


def _end(relation: Mapping[str, Any], side: str) -> Mention:
    if f"{side}_span" in relation:
        return span_of(relation[f"{side}_span"])
    token = as_int(relation.get(side), f"a relation's '{side}'")
    return as_mention([token, token + 1])


FORMAT = Format(name="prodigy", recognise=lambda file: claims(file.record), read=read)
