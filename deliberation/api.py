"""The functions behind `deliberation.__all__`."""

import os
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from .config import read_settings
from .experiment import Experiment
from .pooling import pooled_runs

Folder = str | os.PathLike[str]


def run(config: Folder | None = None, *, progress: bool = True, **settings: Any) -> Experiment:
    """Run an experiment, or go on with one, and load it.

    `config` is a TOML file or an experiment's folder. The keywords are the config's keys, and override it:
    `run(models="claude-haiku-5-5", tasks="decoy", replicates=20, out="results/haiku")`.

    Raises InputError for bad settings, and ModelError if a model cannot be used. Warns if runs are left
    unfinished or failed.
    """
    from .runner import run_experiment

    resolved = read_settings(Path(config).expanduser() if config else None, settings)
    notices: list[str] = []
    outcome = run_experiment(resolved, notices.append, progress)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    if outcome.stopped_by:
        raise outcome.stopped_by
    if missing := outcome.incomplete.total():
        warnings.warn(f"{missing} runs are not complete. See their `status` and `cause`.", stacklevel=2)
    return Experiment(resolved.folder)


def load(folder: Folder) -> Experiment:
    """Open an experiment's folder. It needs no model, network or task files, and may be read-only."""
    return Experiment(folder)


def curve(*experiments: Experiment | Folder) -> pd.DataFrame:
    """Decoy capture by model and condition, with 95% intervals, over the decoy tasks."""
    from .analysis.capture import capture

    return capture(_runs(experiments))


def _runs(experiments: tuple[Experiment | Folder, ...]) -> pd.DataFrame:
    if not experiments:
        raise TypeError("give at least one experiment, or its folder")
    return pooled_runs([(one if isinstance(one, Experiment) else load(one))._facts for one in experiments])
