"""The paper's claims about model agents, each beside this experiment's estimate.

The paper states them without intervals, so each needs a reading that data can settle. The readings are ours.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pandas as pd

from ..stats.intervals import ALPHA, holm
from ..stats.scopes import LIKE_THESE, THESE, Effect, Mean, growth_needed
from ..words.wording import NOT_ENOUGH, doses_words, effect_words, rate_words
from .cascades import flip_rows, needed_rows
from .paired import slope_rows
from .rates import rate_rows
from .savings import saving_rows
from .units import (
    DIFFERENCE,
    ON_THE_CURVE,
    REPLICATE,
    TEAM,
    Row,
    complete,
    frame,
    groups,
    look_at,
    over_replicates,
    side_by_side,
)

YES, NO, UNDECIDED = "supported", "not supported", "undecided"


@dataclass(frozen=True)
class Check:
    """That a mean lies from `least` to `most`. `words` has a place for the estimate, if it is shown."""

    mean: Mean | None
    least: float
    most: float
    words: str = "{}"
    verdicts: tuple[str, ...] = (YES, NO)  # that it can give

    def verdict(self, scope: str, growth: int = 1) -> str:
        mean = self.mean and self.mean.on(scope).times(growth)
        if not mean or mean.low is None or mean.high is None:
            return NOT_ENOUGH
        inside = self.least <= mean.low and mean.high <= self.most
        verdict = YES if inside else NO if mean.high < self.least or mean.low > self.most else UNDECIDED
        return verdict if verdict in self.verdicts else UNDECIDED

    def estimate(self, scope: str) -> str:
        if not self.mean or (mean := self.mean.on(scope)).low is None:
            return self.words.partition("{}")[0] + NOT_ENOUGH
        words = effect_words if mean.limits[0] < 0 else rate_words
        return self.words.replace(
            "{}", words({"mean": mean.value, "low": mean.low, "high": mean.high}, "mean")
        )


@dataclass(frozen=True)
class Claim:
    says: str
    reading: str
    checks: Sequence[Check]
    rises: Sequence[Effect] = ()  # none of which may be shown to fall

    def verdict(self, scope: str, growth: int = 1) -> str:
        verdicts = [check.verdict(scope, growth) for check in self.checks]
        if not verdicts or verdicts[0] == NOT_ENOUGH:
            return NOT_ENOUGH
        if NO in verdicts or self._falls(scope, growth):
            return NO
        return YES if set(verdicts) == {YES} else UNDECIDED

    def estimate(self, scope: str) -> str:
        if self.verdict(scope) == NOT_ENOUGH:
            return NOT_ENOUGH
        words = ". ".join(check.estimate(scope) for check in self.checks if check.words)
        return words + ". It falls at some dose" * self._falls(scope)

    def needed(self, scope: str, now: float) -> int | None:
        """The replicates of each task, or the tasks, that would settle it, given how many there are."""
        if self.verdict(scope) != UNDECIDED:
            return None
        growth = growth_needed(lambda times: self.verdict(scope, times) != UNDECIDED)
        return growth and round(growth * now)

    def _falls(self, scope: str, growth: int = 1) -> bool:
        steps = [step.on(scope).times(growth) for step in self.rises]
        adjusted = holm([step.p for step in steps])
        return any(
            step.value < 0 and p is not None and p < ALPHA for step, p in zip(steps, adjusted, strict=True)
        )


def claims(runs: pd.DataFrame, turns: pd.DataFrame, margin: float) -> pd.DataFrame:
    """`estimate` and `verdict` speak of these tasks, as the paper's claims do."""
    rows, spread = [], [*flip_rows(turns), *needed_rows(turns)]
    for key, team in groups(runs, TEAM):
        decoy, standard = (team[team["kind"] == kind] for kind in ("decoy", "standard"))
        rows += [key | _judged(claim, decoy) for claim in (*_on_dose(decoy), *_on_spread(key, spread))]
        rows += [key | _judged(claim, standard) for claim in _on_standard_tasks(key, standard, margin)]
    columns = [*TEAM, "claim", "reading", "estimate", "verdict", "estimate_like_these", "verdict_like_these"]
    needed = dict.fromkeys(["replicates_needed", "tasks_needed"], "Int64")
    return frame(rows, [*columns, *needed, "sets"], []).astype(needed)


def _judged(claim: Claim, runs: pd.DataFrame) -> Row:
    tasks, replicates = runs["unit"].nunique(), len(complete(runs).drop_duplicates(REPLICATE))
    return {
        "claim": claim.says,
        "reading": claim.reading,
        "estimate": claim.estimate(THESE),
        "verdict": claim.verdict(THESE),
        "estimate_like_these": claim.estimate(LIKE_THESE),
        "verdict_like_these": claim.verdict(LIKE_THESE),
        "replicates_needed": claim.needed(THESE, replicates / max(tasks, 1)),
        "tasks_needed": claim.needed(LIKE_THESE, tasks),
        "sets": runs["set"].nunique(),
    }


def _on_dose(team: pd.DataFrame) -> Iterator[Claim]:
    line = team[team["policy"].str.fullmatch(ON_THE_CURVE)]
    reading = (
        "The slope is above 0, and capture is not shown to fall from any dose to the next. As in the paper, "
        "a higher dose also starts earlier, so this can hold where the onset matters and the dose does not."
    )
    yield Claim("Capture rises monotonically with dose", reading, _slope(line, 0, 1), _steps(complete(line)))

    early = line[line.groupby("condition")["dose"].transform("max").fillna(99) <= 3]
    reading = "The slope over doses 0 to 3, where the paper's curve rises, lies from 20 to 30."
    yield Claim("Each share adds 20 to 30 points of capture", reading, _slope(early, 0.2, 0.3))

    at_three = _measured(rate_rows(line, "capture"), dose=3)
    yield Claim("Capture reaches 100% at three shares", "It is at least 90%.", [Check(at_three, 0.9, 1)])


def _slope(line: pd.DataFrame, least: float, most: float) -> list[Check]:
    """A slope that lacks a dose settles nothing."""
    return [
        Check(
            row.get("measured"),
            least,
            most,
            f"{{}} points a share, over doses {doses_words(row)}",
            () if row["lacking"] else (YES, NO),
        )
        for row in slope_rows(line, "capture")
    ]


def _steps(line: pd.DataFrame) -> list[Effect]:
    wide, look = side_by_side(line, "capture"), look_at(line)
    order = line.groupby("condition")["dose"].first().sort_values().index
    steps = (over_replicates(wide[more] - wide[less], DIFFERENCE, look) for less, more in pairwise(order))
    return [step for step in steps if step]


def _on_spread(key: Row, rows: list[Row]) -> Iterator[Claim]:
    anchored = Check(_measured(rows, **key, toward="decoy"), 0.5, 1, "{} points")
    reading = "A first share moves at least half of the seats that it shows a decoy, over what silence does."
    yield Claim("One share is enough to anchor", reading, [anchored])

    early = Check(_measured(rows, **key, move="correct", shares=3), 0, 0.5, "After three: {}")
    late = Check(_measured(rows, **key, move="correct", shares=5), 0.5, 1, "After five: {}")
    reading = "Of the seats on a decoy that are shown the truth, half first name it after share 4 or 5."
    yield Claim("Correction takes four or five shares", reading, [early, late])

    gap = Check(_measured(rows, **key, toward="decoy minus truth"), 0, 2, "{} points")
    reading = "With as many seats on each, a first share moves more of them to a decoy than to the truth."
    yield Claim("Errors spread faster than corrections", reading, [gap])


def _on_standard_tasks(key: Row, team: pd.DataFrame, margin: float) -> Iterator[Claim]:
    sharing = team[(team["policy"] != "NEVER") & ~team["baseline"]]
    cells = [cell for cell in rate_rows(sharing, "accuracy") if cell["n"]]
    cells.sort(key=lambda cell: (cell["high_these"], cell["rate"]))
    checks = [
        Check(cell["measured"], 0.9, 1, f"{cell['condition']}: {{}}" * (cell is cells[0])) for cell in cells
    ]
    reading = "On standard tasks, every policy that may share is at least 90% accurate."
    yield Claim("Any sharing reaches 100% on standard tasks", reading, checks)

    name = "ADAPTIVE" if key["team"] == "default" else f"ADAPTIVE+{key['team']}"
    gate = next((row for row in saving_rows(team) if row["condition"] == name), {})
    checks = [
        Check(gate.get("saved"), 0.7, 1, "Shares saved: {}"),
        Check(gate.get("measured"), -margin, 1, "Accuracy: {} points"),
        Check(_measured(cells, policy="ALWAYS"), margin, 1, "ALWAYS: {}", (YES,)),
    ]
    reading = (
        "On standard tasks it shares at least 70% less than ALWAYS, and loses less accuracy than the margin, "
        "which ALWAYS itself clears."
    )
    yield Claim("ADAPTIVE shares 80% less at no loss", reading, checks)


def _measured(rows: Iterable[Row], **where: Any) -> Mean | None:
    found = (row for row in rows if all(row.get(name) == value for name, value in where.items()))
    mean: Mean | None = next(found, {}).get("measured")
    return mean
