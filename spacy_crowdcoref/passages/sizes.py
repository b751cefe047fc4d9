"""How many mentions one person is given at a time."""

from collections.abc import Iterable

from ..data.records import Topic
from ..errors import CrowdCorefError, show, warn

DEFAULT_SIZE = 150
LARGEST_TASK = 200


def check_size(size: int) -> None:
    if type(size) is not int or not 2 <= size <= LARGEST_TASK:
        raise CrowdCorefError(
            f"the mentions of a passage must be a whole number from 2 to {LARGEST_TASK}, "
            f"not {show(size)}"
        )


def limit_for(size: int) -> int:
    """The most mentions in a task that should have about `size`."""
    return min(size * LARGEST_TASK // DEFAULT_SIZE, LARGEST_TASK)


def warn_of_long_tasks(tasks: Iterable[Topic]) -> None:
    long = [task for task in tasks if len(task.mentions or ()) > LARGEST_TASK]
    if not long:
        return
    longest = max(long, key=lambda task: len(task.mentions or ()))
    others = f" (the longest of {len(long)} such tasks)" if len(long) > 1 else ""
    warn(
        f"task {show(longest.id)} has {len(longest.mentions or ()):,} mentions{others}, and a "
        f"person does well with {LARGEST_TASK} at most; `crowdcoref split` cuts it into passages"
    )
