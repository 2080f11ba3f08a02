"""`deliberate rl timing`."""

from typing import Annotated

import typer

from ...errors import InputError
from . import options
from .report import publish
from .running import require_one_place, running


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
    from ...rl.foraging import folder
    from ...text import count
    from ..terminal import note

    require_one_place(processes, scheduler)
    folder.read_manifest(path)  # before the lock, which would make a mistyped folder
    with folder.sole_writer(path):
        manifest = folder.read_manifest(path)
        checkpoints = folder.read_checkpoints(path, manifest).values()
        trained = [checkpoint for checkpoint in checkpoints if checkpoint.finished(manifest.steps)]
        if not trained:
            raise InputError(f"{path} holds no finished run's checkpoint. Finish its training first.")
        length = trained[0].settings.ticks
        ticks = at or [length * quarter // 4 for quarter in range(4)]
        if max(ticks) >= length:
            raise InputError(f"--at {max(ticks)} is past an episode's last tick, which is {length - 1}.")
        if unfinished := len(checkpoints) - len(trained):
            note(f"Leaving out {count(unfinished, 'unfinished run')}.")

        from ...rl.foraging.study import time_field
        from ...rl.foraging.tables import write_tables

        write_tables(path, checkpoints)
        with running("Evaluating", len(trained), len(trained), processes, scheduler) as (workers, advance):
            time_field(path, trained, ticks, workers, lambda: advance(1))
        publish(path, "timing")
