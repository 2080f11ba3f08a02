"""What `deliberate task` prints of questions."""

from collections.abc import Sequence

from ..tasks.entry import Claim
from ..tasks.questions.hidden import prove
from ..tasks.source import Source
from ..tasks.task import Task
from ..text import one_line
from .terminal import console, say, table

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
