"""`deliberate task`: list, show and check."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..tasks.task import Task

app = typer.Typer(help="List, show and check bug-finding tasks.")
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command("list")
def list_tasks(as_json: Json = False) -> None:
    """List the built-in tasks."""
    from ..tasks.catalog import built_in
    from ..tasks.folder import load_folder
    from .terminal import console, table

    tasks = [load_folder(folder) for folder in built_in().values()]
    if as_json:
        print(json.dumps([_describe(task) for task in tasks], indent=2))
        return
    rows = [(task.name, task.kind, task.domain, len(task.files), len(task.outline)) for task in tasks]
    console().print(table(["task", "kind", "domain", "files", "locations"], rows, left=3))


@app.command()
def show(task: Annotated[str, typer.Argument(metavar="NAME|DIR")], as_json: Json = False) -> None:
    """Show a task's report, views and answer key."""
    from ..tasks.catalog import find
    from ..tasks.errors import TaskError
    from ..tasks.folder import load_folder
    from .terminal import console, say, table

    folders = find(task)
    if len(folders) != 1:
        raise TaskError(f'"{task}" is a group of tasks. Name one from `deliberate task list`.')
    found = load_folder(folders[0])
    if as_json:
        print(json.dumps(_describe(found), indent=2))
        return
    say(f"{found.name}: a {found.kind} task in {found.domain}", "bold")
    say(f"{folders[0]}\n\n{found.report}\n")
    labels = dict.fromkeys(found.truth, "truth") | dict.fromkeys(found.decoys, "decoy")
    rows = []
    for location in found.outline:
        views = [str(n) for n, view in enumerate(found.views) if location.partition("::")[0] in view]
        rows.append((location, ", ".join(views) or "none", labels.get(location, "")))
    console().print(table(["location", "in views", "label"], rows, left=3))


@app.command()
def check(
    tasks: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME|DIR]...", help="By default, every built-in task.")
    ] = None,
    timeout: Annotated[float, typer.Option(min=1, max=3600, help="Seconds for each run of a test.")] = 30,
) -> int:
    """Prove a task's labels. This executes the task's code.

    The test must fail as given, pass with the true fix, and still fail with each decoy's fix. It runs in a
    temporary copy, which is no sandbox: check only tasks that you trust.
    """
    from ..tasks.catalog import find
    from ..tasks.folder import load_folder
    from ..tasks.proof import prove
    from ..text import count
    from .terminal import say

    loaded = {folder: load_folder(folder) for spec in tasks or ["all"] for folder in find(spec)}
    proved = 0
    for folder, task in loaded.items():
        say(task.name, "bold")
        holds = True
        for claim in prove(folder, task, timeout):
            if claim.problem:
                holds = False
                say(f"  FAILED  {claim.text}: {claim.problem}", "red")
            else:
                say(f"  ok      {claim.text}")
        proved += holds
    say(f"{proved} of {count(len(loaded), 'task')} proved.")
    return 0 if proved == len(loaded) else 1


def _describe(task: "Task") -> dict[str, Any]:
    return task.model_dump(mode="json") | {"files": list(task.files)}
