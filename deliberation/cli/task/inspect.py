"""`deliberate task list`, `task show` and `task check`."""

import json
import os
import signal
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import InputError
from ...text import count
from ..options import Python, Timeout

if TYPE_CHECKING:
    from ...tasks.code.entry import Claim, Entry
    from ...tasks.source import Source
    from ...tasks.task import Task

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Tasks = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="NAME|DIR",
        help="A task, a mirror set or a group: standard (14 tasks), decoy (14), all (those 28, and no mirror "
        "sets) or mirror (the sets). Or trace, for the generated trace tasks. Or questions: a file of "
        "them, or hidden. By default, the groups all and mirror.",
    ),
]
SHOWN = 3  # of a generator's or a file's tasks
ANSWERS = {True: "yes", False: "no", None: "not declared"}
LAYOUTS: dict[str | None, str] = {
    "outvoted": "two seats hold the suspects, and the third holds what decides.",
    "scattered": "one seat holds the suspects, and the other two views decide together.",
}


def list_tasks(tasks: Tasks = None, as_json: Json = False) -> None:
    """List tasks, with what varies among them."""
    from ...tasks.catalog import EVERYTHING, resolve
    from ..display.tasks import list_questions, list_traces
    from ..terminal import say

    named, sources = _named_and_sources(tasks or EVERYTHING)
    found = list({own: task for spec in named for own, task in resolve(spec).items()}.values())
    found += [task for read in sources.values() for task in read]
    if as_json:
        print(json.dumps(list(map(_describe, found)), indent=2))
        return
    lists = {
        _list_plain: [task for task in found if task.is_from_a_folder and not task.set],
        _list_mirrors: [task for task in found if task.set],
        list_traces: [task for task in found if task.route],
        list_questions: [task for task in found if task.family == "questions"],
    }
    for number, print_list in enumerate(filter(lists.get, lists)):
        if number:
            say()
        print_list(lists[print_list])


def show(task: Annotated[str, typer.Argument(metavar="NAME|DIR")], as_json: Json = False) -> None:
    """Show the report, views and answer key of a task, of a mirror set, or of some generated tasks."""
    from ...tasks.catalog import GROUPS, own_first, read, require_sound
    from ..display.tasks import show_trace

    if (task := own_first(task)).lower() in GROUPS:
        raise InputError(f'"{task}" is a group of tasks. Name one from `deliberate task list`.')
    for many in _named_and_sources([task])[1].values():
        if as_json:
            print(json.dumps(list(map(_describe, many)), indent=2))
        else:
            _show_some(many)
        return
    entries = list(read(task).values())
    require_sound(entries)
    if as_json:
        described = [_describe(entry.task) for entry in entries]
        print(json.dumps(described if len(entries) > 1 else described[0], indent=2))
    elif len(entries) > 1:
        _show_set(entries)
    elif entries[0].task.route:
        show_trace(entries[0].task)
    else:
        _show_task(entries[0])


def check(
    tasks: Tasks = None,
    timeout: Timeout = 30,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=64, help="Tasks to check at once. By default one a core, up to 8."),
    ] = None,
    python: Python = None,
) -> int:
    """Prove a task's labels. This executes the task's code.

    The test must fail as given, pass with the true fix, and still fail with each decoy's fix. It runs in a
    temporary copy, which is no sandbox: check only tasks that you trust. The tasks of a mirror set must also
    look the same to a seat that lacks the deciding facts.
    """
    from ...tasks.catalog import EVERYTHING, read
    from ...tasks.proving.proof import prove_all, record_check
    from ...tasks.proving.trial import Trials, find_python
    from ..display.tasks import claims_of
    from ..terminal import note, say

    trials = Trials(timeout, find_python(python))
    named, sources = _named_and_sources(tasks or EVERYTHING)
    named += [task.name for many in sources.values() for task in many if task.route]
    loaded = {own: entry for spec in named for own, entry in read(spec).items()}.values()
    for source, many in sources.items():
        if many[0].family == "questions":  # reading them has checked them, and would have refused
            _print_claims(f"{source}, {count(len(many), 'task')}", claims_of(source, many))
    if not loaded:
        return 0
    sets_shown = set()
    proved = 0
    # A test has a session of its own, so it would outlive us if SIGTERM ended this process outright.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(prove_all(loaded, trials, jobs or min(os.cpu_count() or 1, 8))) as proofs:
            for entry, claims in proofs:
                if entry.task.set and entry.folder not in sets_shown:
                    sets_shown.add(entry.folder)
                    _print_claims(f"{entry.task.set}, as a set", entry.set_claims)
                _print_claims(_title(entry.task), claims)
                proved += not any(claim.problem for claim in (*entry.set_claims, *claims))
                record_check(entry, [*entry.set_claims, *claims], note)
    finally:
        signal.signal(signal.SIGTERM, before)
    say(f"{proved} of {count(len(loaded), 'task')} proved.")
    return 0 if proved == len(loaded) else 1


def _named_and_sources(specs: Iterable[str]) -> "tuple[list[str], dict[Source, list[Task]]]":
    """The values that name tasks, sets or groups, and the tasks of each generator or file of questions."""
    from ...tasks.catalog import own_first
    from ...tasks.source import Source

    sources = {spec: Source.named_by(spec) for spec in map(own_first, specs)}
    named = [spec for spec, source in sources.items() if not source]
    return named, {source: _read_source(source) for source in sources.values() if source}


def _read_source(source: "Source") -> list["Task"]:
    """The tasks that a run with the default seed would have."""
    from ...tasks.source import sample
    from ..terminal import note

    tasks = source.read(0, lambda line: note(f"note: {line}"))
    return sample(tasks, source.limit, 0) if source.path and source.limit else list(tasks)


def _show_some(tasks: list["Task"]) -> None:
    from ..display.tasks import show_question, show_trace
    from ..terminal import say

    show_one, noun = (show_trace, "trace task") if tasks[0].route else (show_question, "question")
    for task in tasks[:SHOWN]:
        show_one(task)
        say()
    if len(tasks) > SHOWN:
        say(f"That is {SHOWN} of {count(len(tasks), noun)}. With --json you get them all.")


def _print_claims(title: str, claims: "Iterable[Claim]") -> None:
    from ..terminal import say

    say(title, "bold")
    for claim in claims:
        if claim.problem:
            say(f"  FAILED  {claim.text}: {claim.problem}", "red")
        else:
            say(f"  ok      {claim.text}")
        if claim.remark:
            say(f"          {claim.remark}", "yellow")


def _list_plain(tasks: list["Task"]) -> None:
    from ..terminal import console, say, table

    rows = [
        (
            _title(task),
            task.kind,
            task.domain,
            _seen_by(task, task.truth),
            _seen_by(task, task.decoys),
            ANSWERS[task.one_view_suffices],
        )
        for task in tasks
    ]
    console().print(table(["task", "kind", "domain", "truth", "decoy", "one view"], rows, left=6))
    say("\ntruth, decoy: how many of the seats' views hold it.")
    say("one view: whether a single seat has all the files needed to find the fault.")


def _list_mirrors(tasks: list["Task"]) -> None:
    from ..terminal import console, say, table

    rows = [(_title(task), task.domain, task.layout, ANSWERS[task.buried]) for task in tasks]
    console().print(table(["task of a mirror set", "domain", "layout", "buried"], rows, left=4))
    say("\nTasks whose names differ in the last letter are one set. They have the same")
    say("report and the same two suspects, and each suspect is the truth in half of them.")
    for layout in dict.fromkeys(task.layout for task in tasks):
        say(f"{layout}: {LAYOUTS[layout]}")
    say("buried: whether the deciding fact lies among many, in a view of 10 KB or more.")


def _show_task(entry: "Entry") -> None:
    from ..display.tasks import print_cautions, print_outline
    from ..terminal import say

    task = entry.task
    say(f"{_title(task)}: a {task.kind} task in {task.domain}", "bold")
    say(str(entry.folder))
    print_cautions(entry)
    for label, locations in (("truth", task.truth), ("decoy", task.decoys)):
        for location in locations:
            say(f"  {label}  {location}")
    say(f"\n{task.report}\n")
    print_outline(task)
    say(f"\nViews that hold the truth: {_seen_by(task, task.truth)}")
    if task.decoys:
        say(f"Views that hold a decoy: {_seen_by(task, task.decoys)}")
    evidence = f" (it takes {', '.join(task.evidence)})" if task.evidence else ""
    say(f"One view suffices to find the fault: {ANSWERS[task.one_view_suffices]}{evidence}")
    if task.set:
        say(f"Mirror set: {task.set} ({task.layout}{', buried' if task.buried else ''})")
        say(f"Its mirror, which differs in one view and has the labels swapped: {task.mirror}")
    if task.unproved:
        say("Unproved: it lacks a test or a fix. `deliberate task check` says which.", "yellow")


def _show_set(entries: list["Entry"]) -> None:
    from ...tasks.code.sets import differing_files, view_bytes
    from ..terminal import console, say, table

    tasks = [entry.task for entry in entries]
    first, differing = tasks[0], differing_files(tasks)
    say(f"{first.set}: a mirror set of {len(tasks)} tasks in {first.domain}", "bold")
    say(f"{entries[0].folder}\n\n{first.report}\n")
    views = [
        (
            number,
            ", ".join(view),
            ", ".join(name for name in view if name in differing) or "nothing",
            f"{max(view_bytes(task, number) for task in tasks) / 1000:.1f}",
        )
        for number, view in enumerate(first.views)
    ]
    console().print(table(["view", "files", "what differs", "KB"], views, left=3))
    say()
    keys = [(_title(task), *task.truth, *task.decoys) for task in tasks]
    console().print(table(["task", "truth", "decoy"], keys, left=3))
    say(f"\nThe layout is {first.layout}: {LAYOUTS[first.layout]}")
    if first.buried:
        say("The deciding fact is buried among many others.")


def _title(task: "Task") -> str:
    return f"{task.name} (unproved)" if task.unproved else task.name


def _seen_by(task: "Task", locations: tuple[str, ...]) -> str:
    return f"{task.views_that_hold(locations)} of {len(task.views)}" if locations else ""


def _describe(task: "Task") -> dict[str, Any]:
    return task.model_dump(mode="json") | {
        "files": list(task.files) if task.family == "code" else task.files,
        "views_with_truth": sum(map(task.shows_truth, task.views)),
        "views_with_decoy": sum(map(task.shows_decoy, task.views)),
        "one_view_suffices": task.one_view_suffices,
        "depth": task.depth,
    }
