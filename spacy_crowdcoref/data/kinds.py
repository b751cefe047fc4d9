"""Whether a task is a text, or a linking task of excerpts from one."""

from .records import Topic

KIND, LINKING = "crowdcoref_kind", "linking"


def is_linking(topic: Topic) -> bool:
    return (topic.extra or {}).get(KIND) == LINKING
