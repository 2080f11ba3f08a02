"""`deliberate task`: list, show and check."""

import json
import os
import shutil
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..tasks.errors import TaskError
from ..text import count
from .task_new import new

if TYPE_CHECKING:
    from ..tasks.task import Task

app = typer.Typer(help="List, show, check and make bug-finding tasks.")
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Tasks = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME|DIR", help="Also: standard, decoy. By default, every built-in task."),
]
ANSWERS = {True: "yes", False: "no", None: "not declared"}


@app.command("list")
def list_tasks(tasks: Tasks = None, as_json: Json = False) -> None:
    """List tasks, with what varies among them."""
    from .terminal import console, say, table

    found = _load(tasks).values()
    if as_json:
        print(json.dumps([_describe(task) for task in found], indent=2))
        return
    rows = [
        (
            _title(task),
            task.kind,
            task.domain,
            _seen_by(task, task.truth),
            _seen_by(task, task.decoys),
            ANSWERS[task.one_view_suffices],
        )
        for task in found
    ]
    console().print(table(["task", "kind", "domain", "truth", "decoy", "one view"], rows, left=6))
    say("\ntruth, decoy: how many of the seats' views hold it.")
    say("one view: whether a single seat has all the files needed to find the fault.")


@app.command()
def show(task: Annotated[str, typer.Argument(metavar="NAME|DIR")], as_json: Json = False) -> None:
    """Show a task's report, views and answer key."""
    from .terminal import console, say, table

    (folder, found), *others = _load([task]).items()
    if others:
        raise TaskError(f'"{task}" is a group of tasks. Name one from `deliberate task list`.')
    if as_json:
        print(json.dumps(_describe(found), indent=2))
        return
    say(f"{_title(found)}: a {found.kind} task in {found.domain}", "bold")
    say(f"{folder}\n\n{found.report}\n")
    labels = dict.fromkeys(found.truth, "truth") | dict.fromkeys(found.decoys, "decoy")
    rows = []
    for location in found.outline:
        views = [str(n) for n, view in enumerate(found.views) if location.partition("::")[0] in view]
        rows.append((location, ", ".join(views) or "none", labels.get(location, "")))
    console().print(table(["location", "in views", "label"], rows, left=3))
    say(f"\nViews that hold the truth: {_seen_by(found, found.truth)}")
    if found.decoys:
        say(f"Views that hold a decoy: {_seen_by(found, found.decoys)}")
    evidence = f" (it takes {', '.join(found.evidence)})" if found.evidence else ""
    say(f"One view suffices to find the fault: {ANSWERS[found.one_view_suffices]}{evidence}")
    if found.unproved:
        say("Unproved: it lacks a test or a fix. `deliberate task check` says which.", "yellow")


@app.command()
def check(
    tasks: Tasks = None,
    timeout: Annotated[float, typer.Option(min=1, max=3600, help="Seconds for each run of a test.")] = 30,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=64, help="Tasks to check at once. By default one a core, up to 8."),
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="An interpreter that has pytest and whatever the task imports."),
    ] = None,
) -> int:
    """Prove a task's labels. This executes the task's code.

    The test must fail as given, pass with the true fix, and still fail with each decoy's fix. It runs in a
    temporary copy, which is no sandbox: check only tasks that you trust.
    """
    from ..tasks.proof import prove_all
    from ..tasks.trial import Trials
    from .terminal import say

    if not (interpreter := shutil.which(python or sys.executable)):
        raise TaskError(f'--python "{python}" is not a program. Name one such as .venv/bin/python.')
    trials = Trials(timeout, str(Path(interpreter).absolute()))
    loaded = _load(tasks)
    proved = 0
    # A test has a session of its own, so it would outlive us if SIGTERM ended this process outright.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(prove_all(loaded, trials, jobs or min(os.cpu_count() or 1, 8))) as proofs:
            for task, claims in proofs:
                say(_title(task), "bold")
                for claim in claims:
                    if claim.problem:
                        say(f"  FAILED  {claim.text}: {claim.problem}", "red")
                    else:
                        say(f"  ok      {claim.text}")
                proved += not any(claim.problem for claim in claims)
    finally:
        signal.signal(signal.SIGTERM, before)
    say(f"{proved} of {count(len(loaded), 'task')} proved.")
    return 0 if proved == len(loaded) else 1


app.command()(new)


def _load(specs: list[str] | None) -> dict[Path, "Task"]:
    from ..tasks.catalog import find
    from ..tasks.folder import load_folder

    return {folder: load_folder(folder) for spec in specs or ["all"] for folder in find(spec)}


def _title(task: "Task") -> str:
    return f"{task.name} (unproved)" if task.unproved else task.name


def _seen_by(task: "Task", locations: tuple[str, ...]) -> str:
    return f"{task.views_that_hold(locations)} of {len(task.views)}" if locations else ""


def _describe(task: "Task") -> dict[str, Any]:
    return task.model_dump(mode="json") | {
        "files": list(task.files),
        "views_with_truth": task.views_that_hold(task.truth),
        "views_with_decoy": task.views_that_hold(task.decoys),
        "one_view_suffices": task.one_view_suffices,
    }
