"""What is said of every file and every corpus, whatever the format."""

from collections.abc import Iterable, Iterator

from ..data.records import Topic, labelled
from ..errors import show_some, warn
from ..formats.common.format import Format, Input
from ..formats.common.losses import warn_of_lookalikes


class LabelCheck:
    """Warns of a file that gives no labels, since they may be somewhere that is not read."""

    def __init__(self, file: Input, format: Format) -> None:
        self._file, self._format = file, format
        self._has_labels = self._has_tasks = False

    def see(self, topic: Topic) -> None:
        if self._has_labels:
            return
        self._has_labels = any(labelled(topic)) or any(any(labelled(a)) for a in topic.annotations)
        self._has_tasks |= bool(topic.mentions)
        for name, value in (topic.extra or {}).items():
            if _may_hold_labels(name, value):
                self._file.passed_over.add(name)

    def report(self) -> None:
        fields = sorted(self._file.passed_over)
        is_expected = self._has_tasks or self._format.may_be_unlabelled
        if not self._has_labels and (fields or not is_expected):
            unread = f"; the fields {show_some(fields, 8)} were passed over" if fields else ""
            warn(f"{self._file.path}: gives no chain and no annotation{unread}")


def _may_hold_labels(name: str, value: object) -> bool:
    is_known = name.startswith("crowdcoref_") or name == "speakers"
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return not is_known and any(isinstance(item, list | dict) for item in items)


def with_names_checked(topics: Iterable[Topic]) -> Iterator[Topic]:
    names: set[str] = set()
    for topic in topics:
        names.update(annotation.annotator for annotation in topic.annotations)
        yield topic
    warn_of_lookalikes("the annotators", [names])
