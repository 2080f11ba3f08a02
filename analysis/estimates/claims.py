"""The tests of the paper's claims about model agents. Their wording is in words/claims.py.

The paper states them without intervals, so each needs a reading that data can settle. The readings are ours.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pandas as pd

from ..stats.error_rate import holm, is_significant
from ..stats.intervals import LIKE_THESE, THESE, Effect, Mean, growth_needed
from .paired import slope_rows
from .rates import rate_rows
from .savings import saving_rows
from .units import (
    DIFFERENCE,
    NOT_ENOUGH,
    ON_THE_CURVE,
    REPLICATE,
    TEAM,
    UNDECIDED,
    Row,
    complete,
    groups,
    look_at,
    over_replicates,
    side_by_side,
    tuples,
    where,
)

YES, NO = "supported", "not supported"


@dataclass(frozen=True)
class Check:
    """A test that the mean in one row of estimates lies from `least` to `most`."""

    name: str  # of what is measured
    row: Row  # empty if there is no such estimate
    least: float
    most: float
    verdicts: tuple[str, ...] = (YES, NO)  # that it can give

    @property
    def mean(self) -> Mean | None:
        return self.row.get("measured")

    def verdict(self, scope: str, growth: int = 1) -> str:
        if not self.mean:
            return NOT_ENOUGH
        mean = self.mean.on(scope).times(growth)
        if mean.low is None or mean.high is None:
            return NOT_ENOUGH
        if YES in self.verdicts and self.least <= mean.low and mean.high <= self.most:
            return YES
        if NO in self.verdicts and (mean.high < self.least or mean.low > self.most):
            return NO
        return UNDECIDED


@dataclass(frozen=True)
class Claim:
    """One of the paper's claims, as the checks that must all hold."""

    name: str
    checks: Sequence[Check]
    rises: Sequence[Effect] = ()  # none of which may be shown to fall

    def verdict(self, scope: str, growth: int = 1) -> str:
        verdicts = [check.verdict(scope, growth) for check in self.checks]
        if not verdicts or verdicts[0] == NOT_ENOUGH:
            return NOT_ENOUGH
        if NO in verdicts or self.falls(scope, growth):
            return NO
        return YES if set(verdicts) == {YES} else UNDECIDED

    def needed(self, scope: str, now: float) -> int | None:
        """The replicates of each task, or the tasks, that would settle it, given how many there are."""
        if self.verdict(scope) != UNDECIDED:
            return None
        growth = growth_needed(lambda times: self.verdict(scope, times) != UNDECIDED)
        return round(growth * now) if growth else None

    def falls(self, scope: str, growth: int = 1) -> bool:
        """Whether any step that should rise is shown to fall, after Holm's correction."""
        steps = [step.on(scope).times(growth) for step in self.rises]
        adjusted = holm([step.p for step in steps])
        return any(step.value < 0 and is_significant(p) for step, p in zip(steps, adjusted, strict=True))


def claim_rows(runs: pd.DataFrame, spread: list[Row], margin: float) -> list[Row]:
    """A row for each model, team and claim, with the Claim itself under `tested`.

    `verdict` speaks of these tasks, as the paper's claims do. `spread` holds the rows of
    `cascades.flip_rows` and `cascades.needed_rows`.
    """
    rows = []
    for key, team in groups(runs, TEAM):
        decoy, standard = (where(team, "kind", kind) for kind in ("decoy", "standard"))
        rows += [key | _judged(claim, decoy) for claim in (*_on_dose(decoy), *_on_spread(key, spread))]
        rows += [key | _judged(claim, standard) for claim in _on_standard_tasks(key, standard, margin)]
    return rows


def _judged(claim: Claim, runs: pd.DataFrame) -> Row:
    tasks, replicates = runs["unit"].nunique(), len(set(tuples(complete(runs), REPLICATE)))
    return {
        "tested": claim,
        "verdict": claim.verdict(THESE),
        "verdict_like_these": claim.verdict(LIKE_THESE),
        "replicates_needed": claim.needed(THESE, replicates / max(tasks, 1)),
        "tasks_needed": claim.needed(LIKE_THESE, tasks),
        "sets": runs["set"].nunique(),
    }


def _on_dose(team: pd.DataFrame) -> Iterator[Claim]:
    line = team[team["policy"].str.fullmatch(ON_THE_CURVE)]
    yield Claim("monotonic", _slope(line, 0, 1), _steps(complete(line)))

    early = line[line.groupby("condition")["dose"].transform("max").fillna(99) <= 3]
    yield Claim("steep", _slope(early, 0.2, 0.3))

    at_three = _row_with(rate_rows(line, "capture"), dose=3)
    yield Claim("saturates", [Check("capture", at_three, 0.9, 1)])


def _slope(line: pd.DataFrame, least: float, most: float) -> list[Check]:
    """The check of the slope, if there is one. A slope that lacks a dose settles nothing."""
    rows = slope_rows(line, "capture")
    return [Check("slope", row, least, most, () if row["lacking"] else (YES, NO)) for row in rows]


def _steps(line: pd.DataFrame) -> list[Effect]:
    """The change in capture from each dose to the next."""
    wide, look = side_by_side(line, "capture"), look_at(line)
    order = line.groupby("condition")["dose"].first().sort_values().index
    steps = (over_replicates(wide[more] - wide[less], DIFFERENCE, look) for less, more in pairwise(order))
    return [step for step in steps if step]


def _on_spread(key: Row, rows: list[Row]) -> Iterator[Claim]:
    yield Claim("anchors", [Check("excess", _row_with(rows, **key, toward="decoy"), 0.5, 1)])

    early = Check("after_three", _row_with(rows, **key, move="correct", shares=3), 0, 0.5)
    late = Check("after_five", _row_with(rows, **key, move="correct", shares=5), 0.5, 1)
    yield Claim("slow_correction", [early, late])

    yield Claim("errors_faster", [Check("excess", _row_with(rows, **key, toward="decoy minus truth"), 0, 2)])


def _on_standard_tasks(key: Row, team: pd.DataFrame, margin: float) -> Iterator[Claim]:
    sharing = team[(team["policy"] != "NEVER") & ~team["baseline"]]
    cells = [cell for cell in rate_rows(sharing, "accuracy") if cell["n"]]
    cells.sort(key=lambda cell: (cell["high_these"], cell["rate"]))
    checks = [Check("worst_policy" if cell is cells[0] else "other_policy", cell, 0.9, 1) for cell in cells]
    yield Claim("sharing_suffices", checks)

    name = "ADAPTIVE" if key["team"] == "default" else f"ADAPTIVE+{key['team']}"
    gate = _row_with(saving_rows(team), condition=name)
    checks = [
        Check("saved", {"measured": gate.get("saved")}, 0.7, 1),
        Check("accuracy", gate, -margin, 1),
        Check("always", _row_with(cells, policy="ALWAYS"), margin, 1, (YES,)),
    ]
    yield Claim("gate_saves", checks)


def _row_with(rows: Iterable[Row], **where: Any) -> Row:
    """The first row that has those values, or an empty one."""
    for row in rows:
        if all(row.get(name) == value for name, value in where.items()):
            return row
    return {}
