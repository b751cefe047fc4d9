"""Prodigy's `db-out`: relations, corrected spans, or one of our records under `crowdcoref`."""

import hashlib
import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from ..data.fields import Mention, as_id, as_int, as_list, as_mention, as_object
from ..data.records import Topic
from ..errors import CrowdCorefError
from .common.exports import by_topic, signed
from .common.format import Format, Input
from .common.jsonfile import objects, parsed
from .common.losses import Losses
from .common.relations import Linker, Relation
from .common.text import UNPLACED

RECORD_FIELD = "crowdcoref"

# Without named sessions, each start of the server is a session that is named after its time.
_UNNAMED_SESSION = re.compile(r"[0-9]{4}(-[0-9]{2}){2}_[0-9]{2}(-[0-9]{2}){2}$")


def claims(record: Mapping[str, Any]) -> bool:
    tokens = record.get("tokens")
    if "id" in record and isinstance(tokens, list) and all(isinstance(t, str) for t in tokens):
        return False
    return any(key in record for key in ("_input_hash", "relations", RECORD_FIELD, "answer"))


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    found = parsed(file.path, lambda task, _: _relations(task, Losses()))
    linker = Linker(file, (relation for _, relations in found for relation in relations))

    def parse(task: Mapping[str, Any], _: int) -> tuple[tuple[float, str], Topic] | None:
        if task.get("answer", "accept") != "accept":
            file.losses["rejected or ignored tasks"] += 1
            return None
        person = task.get("_annotator_id") or task.get("_session_id")
        annotator = None if person is None else as_id(person, "'_annotator_id'")
        if session := _UNNAMED_SESSION.search(annotator or ""):
            annotator = file.path.stem
        stamp = task.get("_timestamp")
        time = (stamp if isinstance(stamp, int | float) else 0, session[0] if session else "")
        if RECORD_FIELD in task:
            return time, signed(Topic.from_dict(task[RECORD_FIELD]), annotator)
        return time, signed(_topic(task, linker, file), annotator)

    answers = [(found[0], line, found[1]) for line, found in parsed(file.path, parse) if found]
    if not all(stamp for (stamp, _), _, _ in answers):
        answers = [((0, session), line, topic) for (_, session), line, topic in answers]
    answers.sort(key=lambda answer: answer[0])
    return by_topic(((line, topic) for _, line, topic in answers), file)


def _relations(task: Mapping[str, Any], losses: Losses) -> list[Relation]:
    relations = []
    for given in objects(task, "relations"):
        labels = [str(given["label"])] if given.get("label") else []
        try:
            relations.append(Relation(_end(given, "head"), _end(given, "child"), labels))
        except CrowdCorefError:
            losses["relations to a region that is gone"] += 1
    return relations


def _topic(task: Mapping[str, Any], linker: Linker, file: Input) -> Topic:
    as_list(task.get("tokens"), "'tokens'")
    tokens = objects(task, "tokens")
    words = tuple(token.get("text", "") for token in tokens)
    labels: dict[Hashable, str] = {}
    for span in objects(task, "spans"):
        try:
            labels[span_of(span)] = str(span.get("label") or "")
        except CrowdCorefError:
            file.losses[UNPLACED] += 1
    relations = _relations(task, file.losses)
    ends = [end for r in relations if linker.is_coreference(r) for end in (r.one, r.other)]
    mentions: dict[Hashable, Mention | None] = {end: None for r in relations for end in r[:2]}
    for mention in map(as_mention, dict.fromkeys([*labels, *ends])):
        mentions[mention] = mention if mention[1] <= len(words) else None
        file.losses[UNPLACED] += mention[1] > len(words)
    meta = as_object(task.get("meta") or {}, "'meta'")
    text_hash = hashlib.sha256(ascii(words).encode()).hexdigest()[:16]
    names = [meta.get("id"), task.get("id"), task.get("_input_hash"), text_hash]
    linked = "relations" in task or file.options.labels_as_entities
    return Topic(
        next(name for name in names if name is not None),
        words,
        spaces=tuple(bool(token.get("ws", True)) for token in tokens),
        mentions=None if linked else tuple(filter(None, mentions.values())),
        clusters=linker.clusters(mentions, relations, labels) if linked else None,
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
