"""Capture and accuracy: one cell for each model and condition."""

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
HITS = {"capture": "captured", "accuracy": "correct", "passing": "passed"}
# The columns of how often a team agrees on anything but the truth, by those of a rate.
WRONG_CONSENSUS = {"rate": "wrong_consensus"}
WRONG_CONSENSUS |= {end + suffix: f"wrong_{end}{suffix}" for suffix in SUFFIXES for end in ("low", "high")}


def rates(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """`n` counts runs. A cell with no complete run has n = 0, and its estimates are missing."""
    keys, cells = _keys(by), rate_rows(runs, outcome, by)
    columns = [
        *keys,
        "dose",
        "n",
        HITS[outcome],
        "rate",
        "low",
        "high",
        *_ends(outcome),
        "seat_rate",
        "tokens",
    ]
    columns += ["tasks", "unit", "unfinished", "failed", "invalid_turns", "turns", "simulated", "unproved"]
    columns += ["replicates", "sets", "unmatched", *["ungraded"] * (outcome == "passing")]
    wrong = list(WRONG_CONSENSUS.values()) if outcome == "accuracy" else []
    return frame(cells, columns + wrong, ["dose", "rate", "low", "high", "seat_rate", "tokens", *wrong])


def rate_rows(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> list[Row]:
    return [key | _cell(group, outcome) for key, group in groups(relevant(runs, outcome), _keys(by))]


def _keys(by: Sequence[str]) -> list[str]:
    return ["model", "team", *by, "condition", "policy"]


def _ends(outcome: str) -> Sequence[str]:
    return FATES if outcome == "passing" else VERDICTS


def _cell(runs: pd.DataFrame, outcome: str) -> Row:
    done, hit = complete(runs).set_index(TASK_REPLICATE), OUTCOMES[outcome]
    size, look = sample(done.index), look_at(runs)
    verdicts = {verdict: int((done["verdict"] == verdict).sum()) for verdict in _ends(outcome)}
    wrong = rate_row(done["verdict"].isin(["decoy", "other"]), look) if outcome == "accuracy" else {}
    return {
        **verdicts,
        **rate_row(done["verdict"] == hit, look),
        **{own: wrong[name] for name, own in WRONG_CONSENSUS.items() if wrong},
        **size,
        "n": len(done),
        "replicates": size["n"],
        HITS[outcome]: verdicts[hit],
        "dose": unit_mean(done["dose"]),
        "seat_rate": unit_mean(done[f"seats_on_{hit}"] / done["agents"]),
        "tokens": unit_mean(done["input_tokens"] + done["output_tokens"]),
        **{status: int((runs["status"] == status).sum()) for status in (*LEFT_OUT, "ungraded")},
        **{name: int(done[name].sum()) for name in ("invalid_turns", "turns")},
        **{name: bool(runs[name].any()) for name in ("simulated", "unproved")},
    }
