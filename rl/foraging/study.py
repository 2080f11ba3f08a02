"""Training a folder's runs, and its timing ablation. Workers compute; only the caller's process writes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from . import jobs
from .checkpoint import Checkpoint
from .folder import save
from .gate import NEVER
from .tables import labelled, means, write_table
from .workers import Workers


def train(
    folder: Path,
    pending: Sequence[Checkpoint],
    steps: int,
    workers: Workers,
    saved: Callable[[Checkpoint], None],
) -> None:
    def sequel(checkpoint: Checkpoint) -> Checkpoint | None:
        return None if checkpoint.finished(steps) else checkpoint

    for checkpoint in workers.results(partial(jobs.advance, steps=steps), pending, sequel):
        save(folder, checkpoint)
        saved(checkpoint)


def time_field(
    folder: Path,
    trained: Sequence[Checkpoint],
    ticks: Sequence[int],
    workers: Workers,
    done: Callable[[], object],
) -> None:
    """Write `timing.csv`: each policy with the field switched on at each of `ticks`, and never."""
    ticks = [*sorted(set(ticks)), NEVER]
    tables = {}
    steps = {checkpoint.run: checkpoint.steps for checkpoint in trained}
    for run, played in workers.results(partial(jobs.switch_on, ticks=ticks), trained):
        tables[run] = pd.concat(
            labelled(run, episodes, steps=steps[run], field_on="never" if tick == NEVER else str(tick))
            for tick, episodes in zip(ticks, played, strict=True)
        )
        done()
    write_table(folder, "timing", means(pd.concat(tables[run] for run in sorted(tables)), "field_on"))
