"""Label Studio's JSON export of text regions and the relations between them."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..data.fields import Mention, as_id, as_list, as_mention, as_object
from ..data.records import Annotation, Topic
from ..errors import CrowdCorefError, at, show
from .common.exports import Relation, coreference_labels, relations_to_clusters
from .common.format import Format, Input
from .common.jsonfile import objects, parsed
from .common.losses import REPEATED_ANSWERS, Losses
from .common.text import TokenisedText


def claims(record: Mapping[str, Any]) -> bool:
    return "tokens" not in record and isinstance(record.get("data"), dict)


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    def labels(task: Mapping[str, Any], _: int) -> list[str]:
        results = [
            item for done in objects(task, "annotations") for item in objects(done, "result")
        ]
        return [label for item in results if _is_relation(item) for label in _labels(item)]

    def parse(task: Mapping[str, Any], _: int) -> Topic:
        with at(f"task {show(task.get('id'))}"):
            return _topic(task, wanted, file.losses)

    wanted = coreference_labels(label for _, found in parsed(file.path, labels) for label in found)
    return parsed(file.path, parse)


def _is_relation(item: Mapping[str, Any]) -> bool:
    return item.get("type") == "relation"


def _labels(relation: Mapping[str, Any]) -> list[str]:
    return list(map(str, as_list(relation.get("labels") or (), "a relation's 'labels'")))


def _topic(task: Mapping[str, Any], wanted: set[str], losses: Losses) -> Topic:
    data = as_object(task.get("data"), "'data'")
    texts = [value for value in data.values() if isinstance(value, str)]
    source = data.get("text", texts[0] if len(texts) == 1 else None)
    if not isinstance(source, str):
        raise CrowdCorefError("it is unclear which field of 'data' is the text; name it 'text'")
    predictions = task.get("predictions")
    losses["predictions"] += len(predictions) if isinstance(predictions, list) else 0
    results: dict[str, list[Mapping[str, Any]]] = {}
    for done in objects(task, "annotations"):
        if done.get("was_cancelled"):
            losses["skipped annotations"] += 1
            continue
        person = done.get("completed_by")
        name = as_id(person.get("id") if isinstance(person, dict) else person, "'completed_by'")
        losses[REPEATED_ANSWERS] += name in results
        results[name] = objects(done, "result")
    regions = {name: _regions(items, source) for name, items in results.items()}
    text = TokenisedText(source, (span for own in regions.values() for span in own.values()))

    annotations = []
    for name, items in results.items():
        mentions = {region: text.mention(span) for region, span in regions[name].items()}
        relations = []
        for item in filter(_is_relation, items):
            one, other = (mentions.get(str(item.get(side))) for side in ("from_id", "to_id"))
            if one is None or other is None:
                losses["relations to a region that is gone"] += 1
            else:
                relations.append(Relation(one, other, _labels(item)))
        clusters = relations_to_clusters(mentions.values(), relations, wanted, losses)
        annotations.append(Annotation(name, clusters=clusters))
    return Topic(
        data.get("id", task.get("id")),
        text.tokens,
        spaces=text.spaces,
        annotations=tuple(annotations),
        meta={key: value for key, value in data.items() if value is not source} or None,
    )


def _regions(items: list[Mapping[str, Any]], text: str) -> dict[str, Mention]:
    regions = {}
    for place, item in enumerate(items):
        value = item.get("value")
        if isinstance(value, dict) and "start" in value:
            span = as_mention([value["start"], value.get("end")])
            regions[str(item.get("id", place))] = _located(span, value.get("text"), text)
    return regions


def _located(span: Mention, quoted: Any, text: str) -> Mention:
    """Offsets count characters or, in some exports, UTF-16 units. The quoted text tells which."""

    def fits(candidate: Mention) -> bool:
        words = text[candidate[0] : candidate[1]].split()
        return words in (quoted.split(), quoted.replace("\\n", " ").split())

    if not isinstance(quoted, str) or fits(span):
        return span
    units = text.encode("utf-16-le", "surrogatepass")
    start, end = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in span)
    if not fits((start, end)):
        raise CrowdCorefError(
            f"region {show(quoted)} is not at characters {show(span)}; the text has changed"
        )
    return start, end


FORMAT = Format(name="labelstudio", recognise=lambda file: claims(file.record), read=read)
