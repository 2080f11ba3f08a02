"""The foraging commands: `deliberate rl train`, `study`, `timing`, `watch` and `report`."""

import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import InputError

if TYPE_CHECKING:
    from ...commands.rl.foraging import Plan
    from ...commands.rl.foraging_report import Report
    from ...rl.foraging.study.workers import Place

MAX_STEPS = 10**12
MAX_SEED = 2**32 - 1
UNITS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
MODES = "ALWAYS_OFF, ALWAYS_ON, ADAPTIVE, DELAYED[_TICK], CURRICULUM[_PERCENT], or your gate as FILE.py:NAME."

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder made by `rl train` or `rl study`.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write, or to resume.")]
Steps = Annotated[
    str, typer.Option(metavar="N", help="Agent slots to train for (worlds x ticks x 32), as in 500k or 10M.")
]
Config = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Settings that override the presets.")]
Processes = Annotated[
    int | None,
    typer.Option("--workers", min=1, max=1024, metavar="N", help="Processes. By default, one a core."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
]


def train(
    out: Out,
    task: Annotated[str, typer.Option(metavar="easy|hard", help="The preset.")] = "hard",
    mode: Annotated[str, typer.Option("--mode", metavar="MODE", help=MODES)] = "ADAPTIVE",
    seed: Annotated[int, typer.Option(min=0, max=MAX_SEED, metavar="N")] = 0,
    steps: Steps = "10M",
    config: Config = None,
) -> None:
    """Train one foraging policy.

    Run it again to resume, or with more steps to train on. Runs with the same settings may share a folder.
    """
    from ...commands.rl import foraging
    from ...rl.foraging.study.workers import Place

    tasks = _read_tasks([task])
    length, overrides = read_steps(steps), read_overrides(config, tasks)
    plan = foraging.plan(out, tasks, [mode], range(seed, seed + 1), length, overrides, needs_policies=True)
    _show(foraging.conduct(plan, Place(), _above_bar), out, "outcomes", "contrasts", "controls")


def study(
    out: Out,
    task: Annotated[
        list[str] | None, typer.Option(metavar="T", help="easy or hard. By default, both.")
    ] = None,
    mode: Annotated[
        list[str] | None, typer.Option(metavar="M", help=f"{MODES} By default, the first three.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Seeds 0 to N - 1.")] = 10,
    steps: Steps = "10M",
    config: Config = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate the time and disk, and leave the folder as it is.")
    ] = False,
) -> None:
    """Train tasks x modes x seeds, and compare the modes.

    Run it again to resume, or with more seeds, modes or steps to extend the study.
    """
    from ...commands.rl import foraging
    from ...rl.foraging.settings import PAPER_MODES
    from ...rl.foraging.study.workers import Place

    place, tasks = Place(processes, scheduler), _read_tasks(task)
    length, overrides = read_steps(steps), read_overrides(config, tasks)
    plan = foraging.plan(out, tasks, mode or PAPER_MODES, range(seeds), length, overrides)
    if dry_run:
        _print_forecast(plan, place)
    else:
        _show(foraging.conduct(plan, place, _above_bar), out, "outcomes", "contrasts", "controls")


def timing(
    path: Folder,
    at: Annotated[
        list[int] | None,
        typer.Option(min=0, metavar="TICK", help="By default, the start of each quarter of an episode."),
    ] = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
) -> None:
    """Evaluate with the field on from a fixed tick, or never.

    This is the paper's timing ablation, for every finished run in the folder.
    """
    from ...commands.rl.foraging import time_field
    from ...rl.foraging.study.workers import Place

    _show(time_field(path, at, Place(processes, scheduler), _above_bar), path, "timing")


def watch(
    path: Folder,
    out: Annotated[Path | None, typer.Option(metavar="FILE.gif", help="By default, in DIR.")] = None,
    task: Annotated[str | None, typer.Option(metavar="T", help="By default, hard if DIR has it.")] = None,
    mode: Annotated[str | None, typer.Option(metavar="M", help="By default, ADAPTIVE if DIR has it.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="By default, the lowest.")] = None,
    episode: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="As in episodes.csv. By default, the first with the field on."),
    ] = None,
) -> None:
    """Animate an episode: agents, food, trails and the gate."""
    from ...commands.rl.foraging import film
    from ..terminal import say

    if out and (out.suffix.lower() != ".gif" or out.is_dir()):
        raise InputError(f"--out {out} should name a file that ends in .gif.")
    made = film(path, out, _read_tasks([task])[0] if task else None, mode, seed, episode)
    say(f"{made.title}: {made.deliveries} deliveries, and {made.population} alive at the end.")
    say(f"Wrote {made.path}")


def report(path: Folder) -> None:
    """Remake a study's report and figures from its tables.

    It needs no checkpoints, and trains nothing.
    """
    from ...commands.rl import foraging

    _show(foraging.report(path), path, "outcomes", "contrasts", "gate", "timing", "controls", "claims")


def read_steps(text: str) -> int:
    match = re.fullmatch(
        r"((?:\d{1,3}(?:,\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:e\d{1,2})?) ?([kmb]?)", text.strip().lower()
    )
    steps = Decimal(match[1].replace(",", "")) * UNITS[match[2]] if match else Decimal(0)
    if not 1 <= steps <= MAX_STEPS or steps % 1:
        raise InputError(f'--steps "{text:.40}" should be a whole number from 1 to 1e12, as in 500k or 10M.')
    return int(steps)


def _read_tasks(typed: Iterable[str] | None) -> list[str]:
    """The tasks that were typed, in any letter case, each once. With none typed, all of them."""
    from ...rl.foraging.settings import PRESETS
    from ...text import suggest

    tasks = list(dict.fromkeys(name.strip().lower() for name in typed or PRESETS))
    for name in tasks:
        if name not in PRESETS:
            raise InputError(f'"{name:.40}" is not a task. {suggest(name, PRESETS)}')
    return tasks


def read_overrides(path: Path | None, tasks: Iterable[str]) -> dict[str, Any]:
    from pydantic import ValidationError

    from ...rl.foraging.settings import Settings, preset
    from ...tasks.toml_file import explain, read_toml

    if path is None:
        return {}
    try:
        overrides = read_toml(path)
        for name, value in overrides.items():
            if isinstance(value, dict):
                raise ValueError(f"settings go at the top of the file, under no heading. Remove [{name}].")
        for task in tasks:
            preset(task, overrides)
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, Settings)}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return overrides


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


def _show(report: "Report", path: Path, *names: str) -> None:
    from ..terminal import console, say, table

    for section in (report.sections[name] for name in names if name in report.sections):
        say(section.title, "bold")
        headers, *rows = (row[: section.brief] for row in (section.headers, *section.rows))
        console().print(table(headers, rows, section.left))
        say()
    say("\n".join(report.notes))
    say(f"Wrote {path / 'report.md'}, with every measure and the figures.")


def _above_bar(line: str) -> None:
    """Print a line to standard error, where a live progress bar captures it and makes room."""
    print(line, file=sys.stderr)
