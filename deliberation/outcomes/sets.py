"""Keeping a mirror set whole. On some of its tasks alone, always naming one suspect could be always right."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..tasks.code.sets import LAYOUTS
from .columns import Row

NEEDED = ["model", "team", "condition", "set", "layout", "task", "seed", "replicate", "status"]


def statuses(runs: Sequence[Row]) -> list[str]:
    """Each run's status. A complete run is `unmatched` if another task of its set lacks its counterpart."""

    def place(run: Row) -> tuple[object, ...]:
        return run["model"], run["condition"], run["set"], run["seed"], run["replicate"]

    asked, done = _asked(runs), Counter(place(run) for run in runs if run["status"] == "complete")
    return [
        "unmatched"
        if run["status"] == "complete" and done[place(run)] < len(asked.get(_key(run), ()))
        else run["status"]
        for run in runs
    ]


def passing_statuses(runs: Sequence[Row]) -> list[str]:
    """As `statuses`, where the outcome is a passing patch. A run is `ungraded` until its patches are."""

    def own(run: Row) -> str:
        if run["status"] not in ("complete", "unmatched"):
            return str(run["status"])
        return "ungraded" if run["passed"] is None else "complete"

    return statuses([run | {"status": own(run)} for run in runs])


def notes_on_part_sets(runs: Sequence[Row]) -> list[str]:
    sizes: dict[str, int] = {layout: size for size, layout in LAYOUTS.items()}
    parts = sorted({name for (*_, name, layout), tasks in _asked(runs).items() if len(tasks) < sizes[layout]})
    return [
        f"Only some of the tasks of {', '.join(parts)} were run. On part of a mirror set, a model that "
        "always prefers one suspect may look right, or captured, every time."
    ] * bool(parts)


def _asked(runs: Sequence[Row]) -> dict[tuple[str, ...], set[str]]:
    """The tasks of each set that each model and team was given."""
    asked = defaultdict(set)
    for run in runs:
        if run["set"]:
            asked[_key(run)].add(run["task"])
    return asked


def _key(run: Row) -> tuple[str, ...]:
    return run["model"], run["team"], run["set"], run["layout"]
