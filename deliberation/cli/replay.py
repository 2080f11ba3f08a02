"""`deliberate replay`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError

if TYPE_CHECKING:
    from ..store.facts import Facts


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    run: Annotated[
        str | None,
        typer.Argument(metavar="[RUN]", help="As in async-race/ALWAYS/0. Without it, list the runs."),
    ] = None,
    step: Annotated[bool, typer.Option("--step", help="Wait for Enter after each round.")] = False,
    prompts: Annotated[bool, typer.Option("--prompts", help="Show what each seat was sent.")] = False,
    short: Annotated[
        bool, typer.Option("--short", help="Show only each seat's answers, a line a round.")
    ] = False,
    against: Annotated[str | None, typer.Option(metavar="RUN", help="Show where two runs fork.")] = None,
) -> None:
    """Replay a run, round by round, with its seats side by side."""
    from ..outcomes.lookup import find_run
    from ..store.facts import read_facts
    from .display.transcript import Transcript, compared, in_short
    from .terminal import console, note

    if short and (step or prompts):
        raise InputError("--short shows no words of the seats. Leave it out to use --step or --prompts.")
    facts = read_facts(folder)
    if run is None:
        if step or prompts or short or against:
            raise InputError("name a run to replay. Without flags, this command lists them.")
        _list(facts, folder)
        return
    sides = [
        Transcript(facts, *find_run(facts, name), prompts) for name in (run, against) if name is not None
    ]
    if short:
        console().print(in_short(sides))
        return
    pages = sides[0].pages() if against is None else compared(*sides)
    for number, page in enumerate(pages):
        if step and number > 1:
            note("Enter for the next round, q to stop.")
            line = sys.stdin.readline()
            if line.strip().lower() == "q":
                return
            step = bool(line)  # with nobody there to press it, show the rest
        console().print(page)


def _list(facts: "Facts", folder: Path) -> None:
    from ..model_names import shown
    from ..outcomes.columns import run_rows
    from ..outcomes.subjects import all_subjects
    from .terminal import console, say, table

    columns = ["run", "status", "verdict", "dose", "invalid_turns"]
    rows = [["-" if row[name] is None else row[name] for name in columns] for row in run_rows(facts)]
    say(", ".join(map(shown, all_subjects(facts))), "bold")
    console().print(table([*columns[:-1], "invalid"], rows, left=3))
    if unproved := [task.name for task in facts.design.tasks.values() if task.unproved]:
        say(f"Unproved: {', '.join(unproved)}.")
    say(f"\nReplay one: deliberate replay {shlex.join([str(folder), rows[0][0]])}")
