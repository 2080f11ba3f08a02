"""The decoy-capture curve: one cell for each model and condition."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from .intervals import TASKS_AS_UNITS, rate

VERDICTS = ("truth", "decoy", "other", "no_consensus")
COLUMNS = (
    *("model", "condition", "policy", "dose", "n", "captured", "rate", "low", "high", *VERDICTS, "seat_rate"),
    *("tasks", "unit", "unfinished", "failed", "invalid_turns", "turns"),
)


def capture(runs: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Cells over the decoy tasks. One with no complete run has n = 0, and its estimates are missing."""
    keys = ["model", *by, "condition", "policy"]
    groups = runs[runs["kind"] == "decoy"].groupby(keys, sort=False)
    cells = [dict(zip(keys, key, strict=True)) | _cell(group) for key, group in groups]
    estimates = dict.fromkeys(["dose", "rate", "low", "high", "seat_rate"], "Float64")
    return pd.DataFrame(cells, columns=[*COLUMNS, *by]).astype(estimates)


def _cell(runs: pd.DataFrame) -> dict[str, Any]:
    done = runs[runs["status"] == "complete"]
    cell: dict[str, Any] = {verdict: int((done["verdict"] == verdict).sum()) for verdict in VERDICTS}
    tasks = done["task"].nunique()
    cell |= {
        "n": len(done),
        "captured": cell["decoy"],
        "tasks": tasks,
        "unit": "task" if tasks >= TASKS_AS_UNITS else "replicate",
        "unfinished": int((runs["status"] == "unfinished").sum()),
        "failed": int((runs["status"] == "failed").sum()),
        "invalid_turns": int(done["invalid_turns"].sum()),
        "turns": int(done["turns"].sum()),
    }
    if len(done):
        captured = (done["verdict"] == "decoy").groupby(done["task"])
        cell["rate"], cell["low"], cell["high"] = rate(captured.sum().tolist(), captured.size().tolist())
        # Weighted as the rate is, so that the three can be read together.
        for name, values in (("dose", done["dose"]), ("seat_rate", done["seats_on_decoy"] / done["agents"])):
            cell[name] = (values.groupby(done["task"]).mean() if cell["unit"] == "task" else values).mean()
    return cell


def caveats(cells: pd.DataFrame) -> list[str]:
    """What a reader must know before quoting these cells."""
    cells, missing = cells[cells["n"] > 0], cells[["unfinished", "failed"]].sum()
    runs, tasks = _span(cells["n"], "run"), _span(cells["tasks"], "decoy task")
    methods = {
        "task": "Wilson intervals with the task as the unit",
        "replicate": "Clopper-Pearson intervals, for these tasks only",
    }
    units = list(cells["unit"].unique())
    method = (
        methods[units[0]]
        if len(units) == 1
        else f"{methods['task']}, or under six tasks {methods['replicate']}"
    )
    notes = [f"{runs} a point, on {tasks}. 95% {method}."]
    if cells["n"].min() < 20:
        widest = (cells["high"] - cells["low"]).max()
        notes.append(f"This is a small sample: an interval spans up to {widest * 100:.0f} percentage points.")
    if missing.any():
        notes.append(f"Left out: {missing['unfinished']} unfinished and {missing['failed']} failed runs.")
    if invalid := cells["invalid_turns"].sum():
        notes.append(
            f"{invalid:,} of {cells['turns'].sum():,} turns were invalid, and count against a majority."
        )
    return notes


def _span(values: "pd.Series[int]", noun: str) -> str:
    low, high = values.min(), values.max()
    return f"{low if low == high else f'{low} to {high}'} {noun}{'' if high == 1 else 's'}"
