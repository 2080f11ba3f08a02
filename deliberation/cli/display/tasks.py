"""What `deliberate task` prints of code, trace tasks and questions."""

from collections.abc import Sequence

from rich.table import Table

from ...tasks.code.entry import Claim, Entry
from ...tasks.code.folder import has_placeholder
from ...tasks.code.views import abridge
from ...tasks.proving.proof import last_failure
from ...tasks.questions.hidden import prove
from ...tasks.source import Source
from ...tasks.task import Task, holds
from ...text import count, listed, one_line, some
from ..terminal import console, say, table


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


WIDEST = 60


def list_questions(tasks: Sequence[Task]) -> None:
    rows = [
        (task.name, _short(task.report), _short(" or ".join(task.truth)), len(task.outline), len(task.files))
        for task in tasks
    ]
    console().print(table(["task", "question", "answer", "choices", "facts"], rows, left=3))


def show_question(task: Task) -> None:
    say(f"{task.name}: a {task.kind} task in {task.domain}", "bold")
    say(f"\n{task.report}\n")
    for words, choice in task.choices.items():
        say(choice if words == choice else f"{words}. {choice}")
    if task.files:
        say()
        console().print(table(["fact", "in views"], [_fact(task, name) for name in task.files], left=2))
    say("\n" * bool(task.choices or task.files) + f"truth: {' or '.join(task.truth)}", "green")
    if task.decoys:
        say(f"decoy: {' or '.join(task.decoys)}", "red")


def claims_of(source: Source, tasks: Sequence[Task]) -> list[Claim]:
    """A generated task is proved. A file's key can only be checked against its choices."""
    if source.path:
        return [Claim("each has an answer that a seat can give. That it is the right one is taken on trust")]
    return list(dict.fromkeys(claim for task in tasks for claim in prove(task)))


def _fact(task: Task, name: str) -> tuple[str, str]:
    views = [str(number) for number, view in enumerate(task.views) if name in view]
    return task.files[name], "all" if len(views) == len(task.views) else ", ".join(views)


def _short(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= WIDEST else f"{line[: WIDEST - 3]}..."


LONGEST_OUTLINE = 60  # locations


def print_cautions(entry: Entry) -> None:
    if failure := last_failure(entry.folder, entry.task):
        say(f"Its last check failed: {failure}", "red")
    if has_placeholder(entry.task):
        say("Its report is still the placeholder. Describe the symptoms in task.toml.", "yellow")
    if entry.task.excess:
        say(f"Seats explore it with tools, since {entry.task.excess}.")


def print_outline(task: Task) -> None:
    """Every location, or else a line for each view if there are too many to read."""
    if len(task.outline) > LONGEST_OUTLINE:
        _print_views(task)
        return
    labels = dict.fromkeys(task.truth, "truth") | dict.fromkeys(task.decoys, "decoy")
    rows = []
    for location in task.outline:
        views = [str(n) for n, view in enumerate(task.views) if holds(view, [location])]
        rows.append((location, ", ".join(views) or "none", labels.get(location, "")))
    console().print(table(["location", "in views", "label"], rows, left=3))


def _print_views(task: Task) -> None:
    rows = [
        (
            number,
            ", ".join(
                name for name, key in (("truth", task.truth), ("decoy", task.decoys)) if holds(view, key)
            ),
            some(abridge(view, task.files)),
            f"{len(view):,}",
            f"{sum(len(task.files[name].encode()) for name in view) / 1000:,.0f}",
        )
        for number, view in enumerate(task.views)
    ]
    console().print(table(["view", "holds", "source", "files", "KB"], rows, left=3))
    say(f"\nThe outline has {count(len(task.outline), 'location')}. --json lists them.")
