"""A study's tidy tables. They outlive the checkpoints: a row, once written, stays as it is."""

import gzip
import io
import zlib
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ....errors import InputError
from ..learning.checkpoint import Arrays, Checkpoint, Run
from ..settings import CONDITIONS, NAME, PRESETS
from .folder import write

OUTCOMES = ["deliveries", "population", "gate_open", *CONDITIONS]
RUN = list(Run._fields)
LABELS: dict[str, type] = {"task": str, "mode": str, "seed": int, "steps": int}
KEYS: dict[str, dict[str, type]] = {  # the columns that tell a table's rows apart
    "training": LABELS,
    "episodes": LABELS | {"episode": int},
    "evaluation": LABELS,
    "timing": LABELS | {"field_on": str},
}


def labelled(run: Run, columns: Arrays, **labels: object) -> pd.DataFrame:
    return pd.DataFrame(run._asdict() | labels | columns)


def means(episodes: pd.DataFrame, *by: str) -> pd.DataFrame:
    return episodes.groupby([*LABELS, *by], sort=False)[OUTCOMES].mean().reset_index()


def runs_of(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[RUN])


def path_of(folder: Path, name: str) -> Path:
    """A table's file. One that its owner has gzipped stays so."""
    plain, packed = folder / f"{name}.csv", folder / f"{name}.csv.gz"
    if plain.exists() and packed.exists():
        raise InputError(f"{folder} has both {plain.name} and {packed.name}. Move one of them away.")
    return packed if packed.exists() else plain


def read_table(folder: Path, name: str) -> pd.DataFrame | None:
    if not (path := path_of(folder, name)).exists():
        return None
    types = KEYS[name] | dict.fromkeys(OUTCOMES, float) | ({"episodes": int} if name == "training" else {})
    try:
        table = _as_text(path, name)[list(types)].replace("", None).astype(types)
        named = table["task"].isin(PRESETS) & table["mode"].str.fullmatch(NAME)
        whole = name == "training" or table.notna().all(axis=None)  # no episode may end in an update
        if table.empty or not (named.all() and whole) or table.duplicated(list(KEYS[name])).any():
            raise ValueError
    except (ValueError, KeyError, TypeError, EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(
            f"{path} is not as it was written. Restore it, or move it away and run the command that made it."
        ) from None
    return table


def require_none(folder: Path) -> None:
    """Refuse a folder that holds no study yet, but has a file with the name of one of its tables."""
    for name in KEYS:
        if (path := path_of(folder, name)).exists():
            raise InputError(
                f"{path} belongs to no study here, and would be written over. Use another folder."
            )


def last_evaluations(folder: Path, tasks: Collection[str]) -> dict[Run, int]:
    """For each run that has a row in any table, the steps of its last evaluation, or 0."""
    last: dict[Run, int] = {}
    for name in KEYS:
        if (table := read_table(folder, name)) is not None:
            for *run, steps in table.groupby(RUN, as_index=False)["steps"].max().itertuples(index=False):
                last[Run(*run)] = steps if name == "episodes" else last.get(Run(*run), 0)
    if unknown := {run.task for run in last} - set(tasks):
        raise InputError(f"{folder} has rows for {min(unknown)}, which its study.json lacks. Restore that.")
    return last


def add_checkpoints(folder: Path, checkpoints: Collection[Checkpoint]) -> list[Run]:
    """Add the rows that the tables lack. Returns the runs whose stored evaluations differ from these."""
    if logs := [labelled(each.run, each.training) for each in checkpoints if each.training]:
        training = pd.concat(logs, ignore_index=True)
        ended = training["episodes"].where(training["episodes"] > 0)
        training[OUTCOMES] = training[OUTCOMES].div(ended, axis=0).round(6)
        _add(folder, "training", training)
    if not (played := [labelled(each.run, each.episodes) for each in checkpoints if each.episodes]):
        return []
    episodes = pd.concat(played, ignore_index=True)
    stored = _add(folder, "episodes", episodes)[list(episodes)].astype(episodes.dtypes)
    _add(folder, "evaluation", means(stored))
    different = episodes.merge(stored, how="left", indicator=True).query("_merge == 'left_only'")
    return sorted(Run(*run) for run in runs_of(different).unique())


def replace_timing(folder: Path, timing: pd.DataFrame) -> None:
    """Replace the timing rows of these runs. Other runs keep theirs."""
    _add(folder, "timing", timing, replace=True)


def _add(folder: Path, name: str, rows: pd.DataFrame, replace: bool = False) -> pd.DataFrame:
    path, table = path_of(folder, name), _as_text(io.StringIO(rows.to_csv(index=False)), name)
    if path.exists():
        stored = _as_text(path, name)
        table = pd.concat([stored[~runs_of(stored).isin(runs_of(table))] if replace else stored, table])
    table = table.drop_duplicates(list(KEYS[name])).sort_values(list(LABELS), kind="stable")
    content = table.to_csv(index=False, lineterminator="\n").encode()
    write(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    return table


def _as_text(source: Path | io.StringIO, name: str) -> pd.DataFrame:
    """A table with only its keys parsed, so that no digit changes on the way back."""
    return pd.read_csv(source, dtype=str, keep_default_na=False).astype(KEYS[name])
