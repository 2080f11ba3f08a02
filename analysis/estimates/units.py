"""Finding the replicates in a table of runs, and turning estimates into rows."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ...errors import InputError
from ..stats.intervals import TAIL, TASKS_AS_UNITS, Replicate, by_replicate, tallies, weighted_mean
from ..stats.looks import ONLY_LOOK, Look
from ..stats.scopes import SCOPES, Effect, Mean, Rate

Row = dict[str, Any]
M = TypeVar("M", bound=Mean)
REPLICATE = ["unit", "seed", "replicate"]  # a unit is a task, or a whole mirror set
TASK_REPLICATE = [*REPLICATE, "task"]  # runs are paired by this, and then averaged within a set
SAMPLE = ["n", "tasks", "sets", "unit"]
SPLITS = ("task", "set", "layout", "buried", "depth")
TEAM = ["model", "team"]
ON_THE_CURVE = r"NEVER|ALWAYS|FIXED_DELAY_\d+"
OUTCOMES = {"capture": "decoy", "accuracy": "truth", "passing": "passed"}
DIFFERENCE, FRACTION = (-1.0, 1.0), (0.0, 1.0)
# Each of these columns is given again for both scopes, as `low_these` and `low_like_these`. The plain one is
# in the scope that `unit` names.
SCOPED: tuple[str, ...] = ("low", "high", "p", "p_holm", "wrong_low", "wrong_high", "saved_low", "saved_high")
SCOPED += ("p_no_loss", "p_equivalent", "conclusion")
SUFFIXES = ("", *(f"_{scope}" for scope in SCOPES))


def groups(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Row, pd.DataFrame]]:
    for key, group in table.groupby(list(keys), sort=False):
        yield dict(zip(keys, key, strict=True)), group


def relevant(runs: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """Only a decoy task can capture a team."""
    if not isinstance(outcome, str) or outcome not in OUTCOMES:
        raise InputError(f'there is no outcome {outcome!r}. Choose "capture", "accuracy" or "passing".')
    if outcome == "passing":
        return _by_patch(runs)
    return runs[runs["kind"] == "decoy"] if outcome == "capture" else runs


def _by_patch(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that ask for patches, with the fate of the team's as their verdict. Complete means graded."""
    runs = runs[runs["passing_status"].notna()]
    fate = runs["passed"].map({True: "passed", False: "not_passed"}).astype(object)
    verdict = fate.mask(runs["patch_seat"].isna(), "no_patch")
    return runs.assign(status=runs["passing_status"], verdict=verdict, seats_on_passed=runs["seats_passing"])


def complete(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["status"] == "complete"]


def side_by_side(runs: pd.DataFrame, value: str, across: str = "condition") -> pd.DataFrame:
    """A row for each replicate of a task, and a column for each condition, blank unless it is complete.

    `value` is an outcome, or a column of numbers.
    """
    column = "verdict" if value in OUTCOMES else value
    done = complete(runs[[*TASK_REPLICATE, "status", across, column]])
    values = done[column] == OUTCOMES[value] if value in OUTCOMES else done[column]
    wide = done.assign(value=values.astype(float)).pivot(index=TASK_REPLICATE, columns=across, values="value")
    return wide.reindex(columns=runs[across].unique()).astype(float)


def collapsed(values: "pd.Series[Any]") -> dict[Replicate, float]:
    """One value a replicate, blanks left out. Here and below, `values` is indexed by TASK_REPLICATE."""
    pairs = zip(values.index.tolist(), values.to_numpy(float, na_value=np.nan).tolist(), strict=True)
    return by_replicate((key[:-1], value) for key, value in pairs if not math.isnan(value))


def sample(index: "pd.Index[Any]") -> Row:
    """`n` counts replicates. In `tasks` a mirror set counts as one, and `sets` says how many are sets."""
    keys = index.tolist()  # each begins with its unit, and ends with its task
    size = {
        "n": len({key[:-1] for key in keys}),
        "tasks": len({key[0] for key in keys}),
        "sets": len({key[0] for key in keys if key[0] != key[-1]}),
    }
    return size | {"unit": "task" if size["tasks"] >= TASKS_AS_UNITS else "replicate"}


def look_at(runs: pd.DataFrame) -> Look:
    """What an interval on these runs, or turns, must allow for. Of several experiments, the strictest."""
    return min(map(Look, set(runs["looks"].tolist())), key=lambda look: look.nominal(TAIL), default=ONLY_LOOK)


def over_replicates(
    values: "pd.Series[float]", limits: tuple[float, float], look: Look = ONLY_LOOK
) -> Effect | None:
    return _mean(Effect, values, limits, look)


def rate_of(hits: "pd.Series[bool]", look: Look = ONLY_LOOK) -> Rate | None:
    """From one yes or no a run."""
    return _mean(Rate, hits, FRACTION, look)


def _mean(kind: type[M], values: "pd.Series[Any]", limits: tuple[float, float], look: Look) -> M | None:
    means = collapsed(values)
    return kind.of(list(means.values()), [unit for unit, *_ in means], limits, look) if means else None


def effect_row(
    name: str, values: "pd.Series[float]", limits: tuple[float, float], look: Look = ONLY_LOOK
) -> Row:
    """`measured` is the Effect itself, which no table keeps."""
    row = sample(values.dropna().index)
    if effect := over_replicates(values, limits, look):
        row |= {name: effect.value, "measured": effect}
        row |= in_both_scopes(effect, lambda one: {"low": one.low, "high": one.high, "p": one.p})
    return row


def rate_row(hits: "pd.Series[bool]", look: Look = ONLY_LOOK) -> Row:
    if not (rate := rate_of(hits, look)):
        return {}
    return {"rate": rate.value, "measured": rate} | bounds(rate)


def bounds(mean: Mean, prefix: str = "") -> Row:
    return in_both_scopes(mean, lambda one: {f"{prefix}low": one.low, f"{prefix}high": one.high})


def in_both_scopes(mean: M, describe: Callable[[M], Row]) -> Row:
    said = {scope: describe(mean.on(scope)) for scope in SCOPES}
    return said[mean.scope] | {
        f"{name}_{scope}": said[scope][name] for scope in SCOPES for name in said[scope]
    }


def on(scope: str, row: Row) -> Row:
    """The row with that scope's `low`, `high`, `p` and so on under the plain names."""
    return row | {name: row[f"{name}_{scope}"] for name in row if f"{name}_{scope}" in row}


def unit_mean(values: "pd.Series[Any]") -> float | None:
    """Weighted as a rate is, so that the two can be read together."""
    return weighted_mean(*tallies(collapsed(values))) if len(values) else None


def frame(rows: Iterable[Row], columns: Sequence[str], estimates: Sequence[str]) -> pd.DataFrame:
    """An estimate that cannot be made is missing, and never NaN."""
    rows, columns, estimates = list(rows), _with_scopes(columns), _with_scopes(estimates)
    others = pd.DataFrame(rows, columns=[name for name in columns if name not in estimates])
    # Converting the columns of a finished table takes several times as long.
    parts = {name: _estimates(rows, name) if name in estimates else others[name] for name in columns}
    return pd.DataFrame(parts, copy=False)


def _estimates(rows: Sequence[Row], name: str) -> pd.arrays.FloatingArray:
    values = np.array([row.get(name) for row in rows], dtype=float)
    return pd.arrays.FloatingArray(values, np.isnan(values))


def _with_scopes(columns: Sequence[str]) -> list[str]:
    scoped = [f"{name}_{scope}" for scope in SCOPES for name in columns if name in SCOPED]
    return list(dict.fromkeys([*columns, *scoped]))


def records(table: pd.DataFrame) -> list[Row]:
    """Plain values, with None for what is missing."""
    names, rows = table.columns.tolist(), table.to_numpy(object, copy=True, na_value=None).tolist()
    return [dict(zip(names, map(_plain, row), strict=True)) for row in rows]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
