"""Estimates as words. What cannot be estimated says so."""

from collections import Counter
from typing import Any

import pandas as pd

from .units import Row, complete

NOT_ENOUGH = "not enough data"
STATISTICS = (
    "Intervals are 95%. With six tasks or more the unit is the task, and otherwise the replicate. A rate "
    "has a Wilson interval with the t quantile and an effective sample size in the first case, and a "
    "Clopper-Pearson interval in the second. Slopes and contrasts are taken within each replicate that is "
    "complete on all sides, and have t intervals whose variance is padded as if one more unit had strayed "
    "by the most that one replicate can. Contrasts are Holm-corrected within a model, team and outcome, "
    "though their intervals are not. ADAPTIVE chooses its own dose, and is left out of the slope. Fixed "
    "delays change onset and dose together."
)


def percent(value: float | None) -> str:
    """Never rounded onto 0% or 100%, which are claims of their own."""
    if value is None:
        return "-"
    return "<1%" if 0 < value < 0.005 else ">99%" if 0.995 <= value < 1 else f"{value:.0%}"


def points(value: float | None) -> str:
    return "-" if value is None else f"{value * 100:+.1f}"


def p_value(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def rate_words(row: Row, name: str = "rate", low: str = "low", high: str = "high") -> str:
    if row[name] is None:
        return NOT_ENOUGH
    ends = "one replicate" if row[low] is None else f"{percent(row[low])} to {percent(row[high])}"
    return f"{percent(row[name])} ({ends})"


def effect_words(row: Row, name: str) -> str:
    """In percentage points."""
    if row["low"] is None:
        return NOT_ENOUGH
    return f"{points(row[name])} ({points(row['low'])} to {points(row['high'])})"


def team_words(row: Row) -> str:
    team = f", {row['team']}" if row.get("team", "default") != "default" else ""
    return f"{row['model']}{' (simulated)' if row['simulated'] else ''}{team}"


def caveats(cells: pd.DataFrame, runs: pd.DataFrame) -> list[str]:
    """What a reader must know before quoting these cells of capture."""
    cells = cells[cells["n"] > 0]
    notes = ["SIMULATED data: no evidence about any real model."] * bool(cells["simulated"].any())
    by_task, by_replicate = "Wilson intervals with the task as the unit", "Clopper-Pearson intervals"
    method = {
        frozenset({"task"}): by_task,
        frozenset({"replicate"}): f"{by_replicate}, for these tasks only",
    }.get(frozenset(cells["unit"]), f"{by_task}, or under six tasks {by_replicate}, for these tasks only")
    notes.append(
        f"{_span(cells['n'], 'run')} a point, on {_span(cells['tasks'], 'decoy task')}. 95% {method}."
    )
    if cells["n"].min() < 20:
        widest = (cells["high"] - cells["low"]).max()
        notes.append(f"This is a small sample: an interval spans up to {widest * 100:.0f} percentage points.")
    notes += gaps(runs[runs["kind"] == "decoy"])
    if cells["policy"].str.startswith("FIXED_DELAY").any():
        notes.append("A fixed delay changes the onset and the dose together.")
    return notes


def gaps(runs: pd.DataFrame) -> list[str]:
    """What is missing from these runs, or taken on trust."""
    notes, statuses, done = [], Counter(runs["status"]), complete(runs)
    if len(done) < len(runs):
        notes.append(
            f"Left out: {statuses['unfinished']:,} unfinished and {statuses['failed']:,} failed runs."
        )
    if invalid := done["invalid_turns"].sum():
        notes.append(
            f"{invalid:,} of {done['turns'].sum():,} turns were invalid, and count against a majority."
        )
    if len(unproved := runs.loc[runs["unproved"], "task"].unique()):
        notes.append(f"Unproved, so the labels are taken on trust: {', '.join(unproved)}.")
    return notes


def finding(choice: Row, margin: float) -> str:
    """One row of `choice.choices`, in plain words."""
    if len(choice["compared"]) < 2:
        return "The data cannot tell yet: only one policy was run."
    if choice["because"] == NOT_ENOUGH:
        return "The data cannot tell yet which policy to use: it takes at least two complete replicates."
    if choice["because"] == "never right":
        return "The data cannot tell yet which policy to use: no team found the true fault."
    if choice["because"] == "most accurate":
        return (
            f"Use {choice['use']}. At {percent(choice['accuracy'])}, it was more accurate than every other."
        )
    worse = f" Less accurate than some other policy: {', '.join(choice['beaten'])}." * bool(choice["beaten"])
    if choice["use"]:
        return (
            f"Use {choice['use']}. Of the policies shown to lose under {margin * 100:g} points of accuracy "
            f"to any other, it shares least. Its accuracy was {percent(choice['accuracy'])}.{worse}"
        )
    return f"The data cannot tell yet which policy to use.{worse or ' No policy is shown to beat another.'}"


def scope(choice: Row) -> str:
    """What a finding rests on."""
    if not choice["tasks"]:
        return "No run is complete."
    kinds = " and ".join(choice["kinds"])
    tasks = f"{choice['tasks']} {kinds} task{'s' * (choice['tasks'] > 1)}"
    only = ", and holds for these tasks only" * (choice["unit"] == "replicate")
    unknown = "".join(
        f" No {kind} task was run." for kind in ("decoy", "standard") if kind not in choice["kinds"]
    )
    return f"This rests on {choice['n']:,} replicate{'s' * (choice['n'] > 1)} of {tasks}{only}.{unknown}"


def _span(values: "pd.Series[Any]", noun: str) -> str:
    low, high = values.min(), values.max()
    return f"{low if low == high else f'{low} to {high}'} {noun}{'' if high == 1 else 's'}"
