"""What each policy saves against ALWAYS, and whether it loses accuracy."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ..stats.intervals import Effect
from .units import (
    DIFFERENCE,
    FRACTION,
    NOT_ENOUGH,
    SAMPLE,
    SUFFIXES,
    TEAM,
    UNDECIDED,
    Row,
    bounds,
    collapsed,
    effect_row,
    frame,
    groups,
    in_both_scopes,
    look_at,
    over_replicates,
    side_by_side,
)


def savings(runs: pd.DataFrame, margin: float) -> pd.DataFrame:
    """Each other policy against ALWAYS, by kind of task: the shares and tokens it saves, and at what loss.

    `p_no_loss` tests that accuracy falls by less than `margin`. `p_equivalent` tests both directions (TOST).
    """
    estimates = ["difference", "low", "high", "p_no_loss", "p_equivalent"]
    estimates += ["shares_saved", "saved_low", "saved_high", "tokens_saved"]
    columns = [*TEAM, "kind", "condition", *estimates, "margin", "conclusion", *SAMPLE]
    rows = [row | _conclusions(row.get("measured"), margin) for row in saving_rows(runs)]
    return frame(rows, columns, estimates).assign(margin=margin)


def saving_rows(runs: pd.DataFrame) -> Iterator[Row]:
    for key, team in groups(runs, [*TEAM, "kind"]):
        always = team.loc[(team["policy"] == "ALWAYS") & (team["rounds"] > 0), "condition"]
        if always.empty:
            continue
        team = team.assign(tokens=team["input_tokens"] + team["output_tokens"])
        right, doses, tokens = (side_by_side(team, value) for value in ("accuracy", "dose", "tokens"))
        reference, look = always.iloc[0], look_at(team)
        for name in right.columns.drop(reference):
            differences = right[name] - right[reference]
            row = key | {"condition": name} | effect_row("difference", differences, DIFFERENCE, look)
            if shares := over_replicates(1 - doses[name] / doses[reference], FRACTION, look):
                row |= {"shares_saved": shares.value, "saved": shares} | bounds(shares, "saved_")
            used, spent = (
                sum(collapsed(tokens.loc[differences.notna(), one]).values()) for one in (name, reference)
            )
            if spent:
                row["tokens_saved"] = 1 - used / spent
            yield row


def _conclusions(effect: Effect | None, margin: float) -> Row:
    if not effect:
        return {f"conclusion{suffix}": NOT_ENOUGH for suffix in SUFFIXES}
    return in_both_scopes(effect, partial(_conclusion, margin=margin))


def _conclusion(effect: Effect, margin: float) -> Row:
    """The tests of no loss and of equivalence, and a conclusion that is read off the 95% interval."""
    no_loss, gain, low, high = effect.p_above(-margin), effect.p_above(margin), effect.low, effect.high
    if no_loss is None or gain is None or low is None or high is None:
        return {"p_no_loss": None, "p_equivalent": None, "conclusion": NOT_ENOUGH}
    if low > -margin:
        conclusion = "equivalent" if high < margin else "no loss"
    else:
        conclusion = "a loss" if high < -margin else UNDECIDED
    return {"p_no_loss": no_loss, "p_equivalent": max(no_loss, 1 - gain), "conclusion": conclusion}
