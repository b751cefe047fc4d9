"""The jsonlines of e2e-coref, Maverick and fastcoref. Their token spans include the end."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from ..data.fields import Mention, as_int, as_list, as_mention
from ..data.records import Topic
from ..data.source import SOURCE
from ..errors import CrowdCorefError, show
from .common.files import id_from_name
from .common.format import Format, Input
from .common.jsonfile import parsed, write_records
from .common.losses import Losses, chains_to_write, distinct_clusters
from .common.text import TokenisedText

_OWN_FIELDS = ("doc_key", "id", "sentences", "tokens", "text", "clusters", "predicted_clusters")


def claims(record: Mapping[str, Any]) -> bool:
    if "tokens" not in record:
        has_clusters = "clusters" in record or "predicted_clusters" in record
        return "sentences" in record or ("text" in record and has_clusters)
    return "id" not in record and "doc_key" in record


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    def parse(record: Mapping[str, Any], place: int) -> Topic:
        # A system's output has its input's gold beside it, which must not count as its answer.
        predicted = "predicted_clusters" in record
        file.losses["sets of gold beside 'predicted_clusters'"] += (
            predicted and "clusters" in record
        )
        given = record.get("predicted_clusters" if predicted else "clusters")
        listed = [as_list(cluster, "a cluster") for cluster in as_list(given or (), "'clusters'")]
        fields, spans = _text_and_spans(record, listed)
        clusters = distinct_clusters(spans, file.losses)
        extra = {key: value for key, value in record.items() if key not in _OWN_FIELDS}
        return Topic(
            record.get("doc_key", record.get("id", id_from_name(file.path, place))),
            **fields,
            clusters=None if given is None else clusters,
            meta=extra.pop("meta", None),
            extra={key: value for key, value in extra.items() if key not in Topic.__slots__}
            or None,
        )

    return parsed(file.path, parse)


def _text_and_spans(
    record: Mapping[str, Any], clusters: list[Sequence[Any]]
) -> tuple[dict[str, Any], list[list[Mention]]]:
    if "sentences" not in record and "tokens" not in record:
        characters = [list(map(as_mention, cluster)) for cluster in clusters]
        text = TokenisedText(record.get("text"), (span for c in characters for span in c))
        spans = [list(map(text.mention, cluster)) for cluster in characters]
        return {"tokens": text.tokens, "spaces": text.spaces}, spans
    fields = {"tokens": record.get("tokens")}
    if "sentences" in record:
        sentences = [as_list(s, "a sentence") for s in as_list(record["sentences"], "'sentences'")]
        fields["tokens"] = [token for sentence in sentences for token in sentence]
        fields["sentence_starts"] = [0, *accumulate(len(s) for s in sentences if s)][:-1]
    return fields, [list(map(_inclusive, cluster)) for cluster in clusters]


def _inclusive(span: Any) -> Mention:
    if len(as_list(span, "a span")) != 2:
        raise CrowdCorefError(f"a span must be [first, last], not {show(span)}")
    return as_mention([span[0], as_int(span[1], "a span's end") + 1])


def write(topics: Iterable[Topic], path: Path, losses: Losses) -> None:
    write_records(path, ((topic.id, _record(topic, losses)) for topic in topics))


def _record(topic: Topic, losses: Losses) -> dict[str, Any]:
    extra = {k: v for k, v in (topic.extra or {}).items() if k not in (SOURCE, *_OWN_FIELDS)}
    clusters = chains_to_write(topic, losses, holds=[*extra, *(topic.meta or ())])
    starts = sorted({0, *topic.sentence_starts, len(topic.tokens)})
    sentences = [list(topic.tokens[start:end]) for start, end in pairwise(starts)]
    return {
        "doc_key": topic.id,
        "sentences": sentences,
        "speakers": [["-"] * len(sentence) for sentence in sentences],
        "clusters": [[[start, end - 1] for start, end in cluster] for cluster in clusters],
        **({"meta": dict(topic.meta)} if topic.meta else {}),
        **extra,
    }


FORMAT = Format(
    name="jsonlines",
    recognise=lambda file: claims(file.record),
    read=read,
    write=write,
    extensions=(".jsonlines",),
    writes_in_one_pass=True,
)
