"""Answering the question that an experiment was to settle. It is asked of these tasks, by majority."""

from collections.abc import Iterator

import pandas as pd

from ..stats.error_rate import TAIL
from ..stats.intervals import THESE, Effect
from .paired import paired_row, slope_rows
from .units import DIFFERENCE, TEAM, UNDECIDED, Row, groups, look_at, policy_in, relevant, side_by_side

HIGHER, LOWER, TOO_SMALL = "higher", "lower", "too small to matter"


def answer(effect: Effect, margin: float) -> str:
    if effect.low is None or effect.high is None:
        return UNDECIDED
    if -margin < effect.low and effect.high < margin:
        return TOO_SMALL
    if effect.low > 0:
        return HIGHER
    return LOWER if effect.high < 0 else UNDECIDED


def standing(runs: pd.DataFrame, rule: Row) -> Row:
    """The rule, with the answers and the quantile that stands in for 97.5% at its latest look."""
    return rule | {"quantile": 1 - look_at(runs).nominal(TAIL), "answers": _answers(runs, rule["question"])}


def is_settled(rows: list[Row]) -> bool:
    return bool(rows) and all(row["answer"] != UNDECIDED for row in rows)


def _answers(runs: pd.DataFrame, question: Row) -> list[Row]:
    """An answer for each model and team of which the question can be asked."""
    rows = []
    estimate = _differences if question["policy"] else _slopes
    for row, shares in estimate(runs, question):
        own = {name: row[name] for name in (*TEAM, "simulated")}
        own |= {"estimate": None, "low": None, "high": None, "answer": UNDECIDED}
        if "measured" in row and not row.get("lacking"):
            effect = row["measured"].on(THESE)
            own |= {"estimate": effect.value, "low": effect.low, "high": effect.high}
            own |= {"answer": answer(effect, question["margin"] / shares)}
        rows.append(own)
    return rows


def _slopes(runs: pd.DataFrame, question: Row) -> Iterator[tuple[Row, int]]:
    """Each team's slope, with the number of shares that the margin is spread over."""
    for row in slope_rows(runs, question["outcome"]):
        yield row, row["doses"][-1] - row["doses"][0]


def _differences(runs: pd.DataFrame, question: Row) -> Iterator[tuple[Row, int]]:
    """Each team's difference between the two policies, with a 1, since the whole margin applies to it."""
    one, other = str(question["policy"]), str(question["against"])
    for key, team in groups(relevant(runs, question["outcome"]), TEAM):
        wide = side_by_side(team, question["outcome"]).rename(columns=policy_in)
        if {one, other} <= set(wide):
            yield key | paired_row("difference", wide[one] - wide[other], DIFFERENCE, team), 1
