"""The rates of capture, accuracy and passing: one cell for each model and condition."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from .units import (
    OUTCOMES,
    SUFFIXES,
    TASK_REPLICATE,
    Row,
    complete,
    frame,
    groups,
    look_at,
    rate_row,
    relevant,
    sample,
    unit_mean,
)

VERDICTS = ("truth", "decoy", "other", "no_consensus")
FATES = ("passed", "not_passed", "no_patch")  # of a team's patch, in place of the verdicts
LEFT_OUT = ("unfinished", "failed", "unmatched")
READ = ("status", "verdict", "looks", "invalid_turns", "turns", "simulated", "unproved")  # by a cell
HITS = {"capture": "captured", "accuracy": "correct", "passing": "passed"}
# The columns of how often a team agrees on anything but the truth, by those of a rate.
WRONG_CONSENSUS = {"rate": "wrong_consensus"}
WRONG_CONSENSUS |= {end + suffix: f"wrong_{end}{suffix}" for suffix in SUFFIXES for end in ("low", "high")}


def rates(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """An outcome's rate in each cell. `n` counts complete runs, and a cell with none has no estimates."""
    cells = rate_rows(runs, outcome, by)
    columns = [*_keys(by), "dose", "n", HITS[outcome], "rate", "low", "high", *_ends(outcome)]
    columns += ["seat_rate", "tokens", "tasks", "unit", "unfinished", "failed", "invalid_turns", "turns"]
    columns += ["simulated", "unproved", "replicates", "sets", "unmatched"]
    estimates = ["dose", "rate", "low", "high", "seat_rate", "tokens"]
    if outcome == "passing":
        columns.append("ungraded")
    if outcome == "accuracy":
        columns += WRONG_CONSENSUS.values()
        estimates += WRONG_CONSENSUS.values()
    return frame(cells, columns, estimates)


def rate_rows(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> list[Row]:
    runs = relevant(runs, outcome)
    if runs.empty:
        return []
    # Each cell copies every column, so only those that it reads are kept, and are worked out beforehand.
    runs = runs[list(dict.fromkeys([*_keys(by), *TASK_REPLICATE, *READ]))].assign(
        dose=runs["dose"].astype(float),
        seat_rate=(runs[f"seats_on_{OUTCOMES[outcome]}"] / runs["agents"]).astype(float),
        tokens=runs["input_tokens"] + runs["output_tokens"],
    )
    return [key | _cell(group, outcome) for key, group in groups(runs.set_index(TASK_REPLICATE), _keys(by))]


def _keys(by: Sequence[str]) -> list[str]:
    return ["model", "team", *by, "condition", "policy"]


def _ends(outcome: str) -> Sequence[str]:
    return FATES if outcome == "passing" else VERDICTS


def _cell(runs: pd.DataFrame, outcome: str) -> Row:
    done, hit = complete(runs), OUTCOMES[outcome]
    size, look = sample(done.index), look_at(runs)
    ended, statuses = Counter(done["verdict"].tolist()), Counter(runs["status"].tolist())
    verdicts = {verdict: ended[verdict] for verdict in _ends(outcome)}
    wrong = rate_row(done["verdict"].isin(["decoy", "other"]), look) if outcome == "accuracy" else {}
    return {
        **verdicts,
        **rate_row(done["verdict"] == hit, look),
        **{own: wrong[name] for name, own in WRONG_CONSENSUS.items() if wrong},
        **size,
        "n": len(done),
        "replicates": size["n"],
        HITS[outcome]: verdicts[hit],
        **{name: unit_mean(done[name]) for name in ("dose", "seat_rate", "tokens")},
        **{status: statuses[status] for status in (*LEFT_OUT, "ungraded")},
        **{name: int(done[name].sum()) for name in ("invalid_turns", "turns")},
        **{name: bool(runs[name].any()) for name in ("simulated", "unproved")},
    }
