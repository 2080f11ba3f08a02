"""Training a folder's runs, and its timing ablation. Workers compute; only the caller's process writes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from ....errors import InputError
from ..learning.checkpoint import Checkpoint
from ..settings import NEVER
from . import jobs, tables
from .folder import save
from .workers import Workers


def train(
    folder: Path, pending: Sequence[Checkpoint], steps: int, gates: Mapping[str, bytes], workers: Workers
) -> Iterator[Checkpoint]:
    """Train the pending runs, and yield each checkpoint once it is saved."""

    def sequel(checkpoint: Checkpoint) -> Checkpoint | None:
        return None if checkpoint.finished(steps) else checkpoint

    for checkpoint in workers.results(partial(jobs.advance, steps=steps, gates=gates), pending, sequel):
        save(folder, checkpoint)
        yield checkpoint


def timing_ticks(folder: Path, trained: Sequence[Checkpoint], asked: Sequence[int] | None) -> list[int]:
    """The ticks to switch the field on at, with `NEVER` last. All seeds must have the same ones."""
    length = trained[0].settings.ticks
    ticks = sorted(set(asked or [length * quarter // 4 for quarter in range(4)]))
    if ticks[-1] >= length:
        raise InputError(f"--at {ticks[-1]} is past an episode's last tick, which is {length - 1}.")
    if (stored := tables.read_table(folder, "timing")) is not None:
        stays = ~tables.runs_of(stored).isin([checkpoint.run for checkpoint in trained])
        theirs = stored["field_on"][stays & (stored["steps"] == trained[0].steps)].unique()
        if len(theirs) and set(theirs) != set(map(_label, [*ticks, NEVER])):
            flags = " ".join(f"--at {tick}" for tick in theirs if tick != _label(NEVER))
            raise InputError(
                f"{tables.path_of(folder, 'timing')} has other ticks for runs that have no checkpoint. "
                f"Pass {flags}, or move that file away."
            )
    return [*ticks, NEVER]


def time_field(
    folder: Path,
    trained: Sequence[Checkpoint],
    ticks: Sequence[int],
    workers: Workers,
    advance: Callable[[int], object],
) -> None:
    """Write to `timing.csv` how each policy does with the field switched on at each of `ticks`."""
    steps, parts = {checkpoint.run: checkpoint.steps for checkpoint in trained}, []
    for run, played in workers.results(partial(jobs.switch_on, ticks=ticks), trained):
        for tick, episodes in zip(ticks, played, strict=True):
            parts.append(tables.labelled(run, episodes, steps=steps[run], field_on=_label(tick)))
        advance(1)
    tables.replace_timing(folder, tables.means(pd.concat(parts), "field_on"))


def _label(tick: int) -> str:
    return "never" if tick == NEVER else str(tick)
