"""The lines that a record keeps of its CoNLL or CoNLL-U file, with the published chains in them.

As they were read, they hold that file's own chains: gold, or the work of one annotator, who may
have been excluded.
"""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..data.records import Topic, unchecked_replace
from ..data.source import SOURCE, source_of
from ..errors import CrowdCorefWarning
from ..io.corpus import read, write_lazily


def with_published_chains(
    files: Mapping[str, Sequence[Topic]], published: Sequence[Topic]
) -> dict[str, list[Topic]]:
    """A text that is not among the `published` loses its lines."""
    sources = {text.id: _rewritten(text) for text in published if _has_lines(text)}

    def changed(topic: Topic) -> Topic:
        extra = {key: value for key, value in (topic.extra or {}).items() if key != SOURCE}
        if topic.id in sources:
            extra[SOURCE] = sources[topic.id]
        return unchecked_replace(topic, extra=extra or None)

    return {name: [changed(t) if _has_lines(t) else t for t in own] for name, own in files.items()}


def _has_lines(topic: Topic) -> bool:
    source = source_of(topic)
    return source.get("format") in ("conll", "conllu") and "lines" in source


def _rewritten(text: Topic) -> Mapping[str, Any]:
    format = source_of(text)["format"]
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", CrowdCorefWarning)
        path = Path(folder) / "text"
        write_lazily([text], path, format=format)
        return source_of(read(path, format=format)[0])
