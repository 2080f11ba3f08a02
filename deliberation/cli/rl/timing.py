"""`deliberate rl timing`."""

from typing import Annotated

import typer

from . import options
from .report import above_bar, show


def timing(
    path: options.Folder,
    at: Annotated[
        list[int] | None,
        typer.Option(min=0, metavar="TICK", help="By default, the start of each quarter of an episode."),
    ] = None,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Evaluate with the field on from a fixed tick, or never.

    This is the paper's timing ablation, for every finished run in the folder.
    """
    from ...commands.rl.foraging import time_field
    from ...rl.foraging.workers import Place

    show(time_field(path, at, Place(processes, scheduler), above_bar), path, "timing")
