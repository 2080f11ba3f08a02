"""The paper's claims about model agents, each beside this experiment's estimate.

The paper states them without intervals, so each needs a reading that data can settle. The readings are ours.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pandas as pd

from .intervals import ALPHA, holm
from .paired import slopes
from .rates import rates
from .units import (
    DIFFERENCE,
    ON_THE_CURVE,
    TEAM,
    Row,
    complete,
    frame,
    groups,
    over_replicates,
    records,
    side_by_side,
)
from .wording import NOT_ENOUGH, effect_words, rate_words

YES, NO, UNDECIDED = "supported", "not supported", "undecided"


def claims(
    runs: pd.DataFrame, flips: pd.DataFrame, needed: pd.DataFrame, savings: pd.DataFrame
) -> pd.DataFrame:
    rows = []
    for key, team in groups(runs, TEAM):
        found = [*_on_dose(team), *_on_spread(key, flips, needed), *_on_standard_tasks(key, team, savings)]
        rows += [
            key | dict(zip(("claim", "reading", "estimate", "verdict"), row, strict=True)) for row in found
        ]
    return frame(rows, [*TEAM, "claim", "reading", "estimate", "verdict"], [])


def _on_dose(team: pd.DataFrame) -> Iterator[tuple[str, ...]]:
    slope = _first(slopes(team, "capture"))
    estimate, verdict = _judge(slope, "slope", 0, 1, " points a share")
    if verdict != NOT_ENOUGH and _falls_somewhere(team):
        estimate, verdict = f"{estimate}, but it falls at some dose", NO
    reading = "The slope is above 0, and capture is not shown to fall from any dose to the next."
    yield "Capture rises with every share", reading, estimate, verdict

    early = _first(slopes(team[team["dose"].fillna(0) <= 3], "capture"))
    reading = "The slope over doses 0 to 3, where the paper's curve rises, lies from 20 to 30."
    yield (
        "Each share adds 20 to 30 points of capture",
        reading,
        *_judge(early, "slope", 0.2, 0.3, " points a share"),
    )

    cells = rates(team[team["policy"].str.fullmatch(ON_THE_CURVE)], "capture")
    yield (
        "Capture reaches 100% at three shares",
        "It is at least 90%.",
        *_judge(_first(cells, dose=3), "rate", 0.9, 1),
    )


def _on_spread(key: Row, flips: pd.DataFrame, needed: pd.DataFrame) -> Iterator[tuple[str, ...]]:
    anchored = _first(needed, **key, move="anchor", shares=1)
    reading = "At least half of the seats that are shown a decoy name it after one share."
    yield "One share is enough to anchor", reading, *_judge(anchored, "moved", 0.5, 1)

    corrected = _first(needed, **key, move="correct", shares=3)
    reading = (
        "At most half of the seats on a decoy that are shown the truth have named it after three shares."
    )
    yield "Correction takes four or five shares", reading, *_judge(corrected, "moved", 0, 0.5)

    gap = _first(flips, **key, toward="decoy minus truth")
    reading = "A first share moves more seats to a decoy than to the truth, over what silence does."
    yield "Errors spread faster than corrections", reading, *_judge(gap, "excess", 0, 2, " points")


def _on_standard_tasks(key: Row, team: pd.DataFrame, savings: pd.DataFrame) -> Iterator[tuple[str, ...]]:
    cells = rates(team[(team["kind"] == "standard") & (team["policy"] != "NEVER")], "accuracy")
    judged = [(cell, *_judge(cell, "rate", 0.9, 1)) for cell in records(cells[cells["n"] > 0])]
    estimate = verdict = NOT_ENOUGH
    if judged:
        weakest, estimate, _ = min(judged, key=lambda entry: (entry[0]["high"], entry[0]["rate"]))
        verdicts = {entry[2] for entry in judged}
        estimate = f"{estimate} under {weakest['condition']}"
        verdict = NO if NO in verdicts else YES if verdicts == {YES} else UNDECIDED
    reading = "On standard tasks, every policy that may share is at least 90% accurate."
    yield "Any sharing reaches 100% on standard tasks", reading, estimate, verdict

    default_gate = "ADAPTIVE" if key["team"] == "default" else f"ADAPTIVE+{key['team']}"
    gate = _first(savings, **key, kind="standard", condition=default_gate)
    estimate = verdict = NOT_ENOUGH
    if gate and gate["low"] is not None:
        saved = rate_words(gate, "shares_saved", "saved_low", "saved_high")
        estimate = f"{saved} fewer shares; accuracy {effect_words(gate, 'difference')} points"
        no_loss = gate["conclusion"] in ("equivalent", "no loss")
        lost = gate["conclusion"] == "a loss" or gate["saved_high"] < 0.7
        verdict = NO if lost else YES if no_loss and gate["saved_low"] >= 0.7 else UNDECIDED
    reading = (
        "On standard tasks it shares at least 70% less than ALWAYS, and loses less accuracy than the margin."
    )
    yield "ADAPTIVE shares 80% less at no loss", reading, estimate, verdict


def _judge(row: Row | None, name: str, least: float, most: float, unit: str = "") -> tuple[str, str]:
    """Supported if the whole interval is in the claimed range, and not supported if none of it is."""
    if row is None or row["low"] is None:
        return NOT_ENOUGH, NOT_ENOUGH
    estimate = effect_words(row, name) + unit if unit else rate_words(row, name)
    if least <= row["low"] and row["high"] <= most:
        return estimate, YES
    return estimate, NO if row["high"] < least or row["low"] > most else UNDECIDED


def _falls_somewhere(team: pd.DataFrame) -> bool:
    line = complete(team[(team["kind"] == "decoy") & team["policy"].str.fullmatch(ON_THE_CURVE)])
    wide = side_by_side(line, "capture")
    order = line.groupby("condition")["dose"].first().sort_values().index
    steps = [over_replicates(wide[more] - wide[less], DIFFERENCE) for less, more in pairwise(order)]
    adjusted = holm([step.p if step else None for step in steps])
    return any(
        step and step.value < 0 and p is not None and p < ALPHA
        for step, p in zip(steps, adjusted, strict=True)
    )


def _first(table: pd.DataFrame, **where: Any) -> Row | None:
    return next((row for row in records(table) if all(row[name] == where[name] for name in where)), None)
