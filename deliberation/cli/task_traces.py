"""What `deliberate task` and `replay` print of trace tasks."""

from collections.abc import Sequence

from rich.table import Table

from ..tasks.task import Task
from ..text import listed
from .terminal import console, say, table


def list_traces(tasks: Sequence[Task]) -> None:
    rows = [
        (task.name, task.domain, task.depth, _false_lead(task) or "none", len(task.route)) for task in tasks
    ]
    console().print(table(["trace task", "domain", "depth", "false lead", "hops"], rows, left=2))
    say("\ndepth, false lead: the hop of the request's route at which the truth lies, and the decoy.")


def show_trace(task: Task) -> None:
    say(f"{task.name}: a {task.kind} task in {task.domain}, of depth {task.depth}", "bold")
    say(f"\n{task.report}\n")
    console().print(route_table(task))
    say(f"\nThe seats' views are: {'; '.join(map(listed, task.views))}.")


def route_table(task: Task) -> Table:
    """The failing request's route, from top to bottom, with the truth and any false lead marked."""
    labels = dict.fromkeys(task.truth, "truth") | dict.fromkeys(task.decoys, "decoy")
    rows = [
        (number, hop.topic, hop.location, hop.does, labels.get(hop.location, ""))
        for number, hop in enumerate(task.route, 1)
    ]
    drawn = table(["hop", "topic", "handler", "what it does", ""], rows, left=5)
    for row, (*_, label) in zip(drawn.rows, rows, strict=True):
        row.style = {"truth": "green", "decoy": "red"}.get(label)
    return drawn


def _false_lead(task: Task) -> int | None:
    return next((number for number, hop in enumerate(task.route, 1) if hop.location in task.decoys), None)
