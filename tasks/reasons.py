"""Why a built-in task's truth is the truth, and why its decoy is innocent. No seat is ever shown this."""

import re
from pathlib import Path

from .catalog import built_in, built_in_sets, load
from .task import Task


def reasons(task: Task) -> dict[str, str]:
    """Its TOML file's comments on the "truth", the "decoy" or "both", if it is still the built-in task."""
    if task.depth:
        return _on_the_route(task, task.depth)
    folder = (built_in_sets() if task.set else built_in()).get(task.unit)
    if folder is None or _content(task) not in map(_content, load(task.unit)):
        return {}
    if task.set:
        return {"both": _comment(folder / "set.toml", f"[tasks.{task.name.rpartition('-')[2]}]")}
    return {kind: _comment(folder / "task.toml", kind) for kind in ("truth", "decoy")}


def _on_the_route(task: Task, depth: int) -> dict[str, str]:
    hops = " ".join(f"Hop {number}: {hop.location} {hop.does}." for number, hop in enumerate(task.route, 1))
    return {
        "truth": f"It is hop {depth} of the request's route, and no later hop undoes its damage.",
        "decoy": "It is on the request's route and is flawed, but a later hop undoes its damage.",
        "both": f"The request enters at {task.route[0].topic}. {hops}",
    }


def _comment(file: Path, above: str) -> str:
    found = re.search(rf"((?:^# .*\n)+){re.escape(above)}", file.read_text(encoding="utf-8"), re.MULTILINE)
    return " ".join(line.removeprefix("# ") for line in found[1].splitlines()) if found else ""


def _content(task: Task) -> tuple[object, ...]:
    return task.name, task.fingerprint, task.truth, task.decoys
