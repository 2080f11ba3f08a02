"""A team's verdict: the location that a strict majority of its seats names."""

from collections import Counter
from collections.abc import Sequence

from .tasks.task import Task


def verdict(task: Task, locations: Sequence[str | None]) -> tuple[str, str | None]:
    """The score and the location. None is an invalid turn, which counts against any majority."""
    for location, votes in Counter(locations).items():
        if location is not None and 2 * votes > len(locations):
            return task.score(location), location
    return "no_consensus", None
