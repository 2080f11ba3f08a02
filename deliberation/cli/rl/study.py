"""`deliberate rl study`."""

from typing import TYPE_CHECKING, Annotated

import typer

from . import options
from .report import above_bar, show

if TYPE_CHECKING:
    from ...commands.rl.foraging import Plan
    from ...rl.foraging.workers import Place


def study(
    out: options.Out,
    task: Annotated[
        list[str] | None, typer.Option(metavar="T", help="easy or hard. By default, both.")
    ] = None,
    mode: Annotated[
        list[str] | None, typer.Option(metavar="M", help=f"{options.MODES} By default, the first three.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Seeds 0 to N - 1.")] = 10,
    steps: options.Steps = "10M",
    config: options.Config = None,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate the time and disk, and leave the folder as it is.")
    ] = False,
) -> None:
    """Train tasks x modes x seeds, and compare the modes.

    Run it again to resume, or with more seeds, modes or steps to extend the study.
    """
    from ...commands.rl import foraging
    from ...rl.foraging.modes import PAPER_MODES
    from ...rl.foraging.workers import Place

    place, tasks = Place(processes, scheduler), options.read_tasks(task)
    length, overrides = options.read_steps(steps), options.read_overrides(config, tasks)
    plan = foraging.plan(out, tasks, mode or PAPER_MODES, range(seeds), length, overrides)
    if dry_run:
        _print_forecast(plan, place)
    else:
        show(foraging.conduct(plan, place, above_bar), out, "outcomes", "contrasts", "controls")


def _print_forecast(plan: "Plan", place: "Place") -> None:
    from rich.filesize import decimal

    from ...commands.rl.foraging import dry_run
    from ...text import count
    from ..terminal import say

    admitted, forecast = dry_run(plan)
    say(plan.in_words(admitted))
    if forecast:
        width = 1 if place.scheduler else place.cores_for(len(admitted.pending))
        say(
            f"Time on {count(width, 'core')} of this machine: about {_duration(forecast.seconds / width)} if "
            f"{forecast.alive:.0%} of the slots are alive, as is usual, and "
            f"{_duration(forecast.most_seconds / width)} if all are. Compiling adds up to a minute."
        )
        say(f"Disk: about {decimal(forecast.disk)} more.")
    say("This was a dry run, and the folder is as it was.")


def _duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:,.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 90 else f"{max(seconds, 2):.0f} seconds"
