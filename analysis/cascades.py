"""How a location spreads through a team, on the decoy tasks. `turns` holds complete runs only."""

import pandas as pd

from .units import (
    DIFFERENCE,
    FRACTION,
    ON_THE_CURVE,
    REPLICATE,
    TEAM,
    Row,
    effect_row,
    frame,
    groups,
    over_replicates,
    rate_row,
    unit_mean,
)

TARGETS = ("decoy", "truth")
TWIN = [*REPLICATE, "round", "seat"]


def by_round(turns: pd.DataFrame) -> pd.DataFrame:
    """The capture that each condition would have if its team voted in each round."""
    turns = turns[turns["kind"] == "decoy"]
    on_decoy = turns["outcome"] == "decoy"
    votes = on_decoy.groupby([turns["id"], turns["round"], turns["location"].fillna("")]).transform("sum")
    keys = [*TEAM, "condition", "round"]
    teams = (
        turns.assign(captured=2 * votes > turns["agents"], seat_rate=on_decoy)
        .groupby([*keys, "task", "id"], sort=False, as_index=False)
        .agg({"captured": "max", "seat_rate": "mean"})
    )
    rows = [
        key
        | rate_row(group["captured"], group["task"])
        | {"n": len(group), "seat_rate": unit_mean(group["seat_rate"], group["task"])}
        for key, group in groups(teams, keys)
    ]
    estimates = ["rate", "low", "high", "seat_rate"]
    return frame(rows, [*keys, "n", *estimates], estimates)


def flips(turns: pd.DataFrame) -> pd.DataFrame:
    """How often a seat moves to a location that a teammate named: after a share, and in the silent twin.

    Only a run's first share counts, since up to there its NEVER twin is the very same team. The excess
    toward the decoy minus the excess toward the truth says whether errors spread faster than corrections.
    """
    rows = []
    for key, team in groups(turns[turns["kind"] == "decoy"], TEAM):
        team = _with_last_round(team)
        heard = team[team["saw_peers"] & team["policy"].str.fullmatch(ON_THE_CURVE)]
        first = heard[heard["round"] == heard.groupby("id")["round"].transform("min")]
        never = team[team["policy"] == "NEVER"]
        first, silent = first.merge(never[TWIN], on=TWIN), never.merge(first[TWIN].drop_duplicates(), on=TWIN)
        if first.empty:
            continue
        excess = {}
        for target in TARGETS:
            exposed = [side[_exposed(side, target)] for side in (first, silent)]
            sides = pd.concat(
                [_moved(side, target) for side in exposed], axis=1, keys=["shared", "silent"]
            ).dropna()
            excess[target] = sides["shared"] - sides["silent"]
            row = key | {"toward": target, "chances": len(exposed[0])}
            rows.append(row | _means(sides) | effect_row("excess", excess[target], DIFFERENCE))
        both = pd.concat(excess, axis=1)
        rows.append(
            key
            | {"toward": "decoy minus truth"}
            | effect_row("excess", both["decoy"] - both["truth"], (-2, 2))
        )
    estimates = ["shared", "silent", "excess", "low", "high", "p"]
    table = frame(rows, [*TEAM, "toward", "chances", *estimates, "n", "tasks", "unit"], estimates)
    return table.astype({"chances": "Int64"})


def shares_needed(turns: pd.DataFrame) -> pd.DataFrame:
    """Under ALWAYS, the fraction of seats that have moved after each number of shares.

    To `anchor` is to name a decoy, for a seat that did not in round 1 while a teammate did. To `correct` is
    to name the truth, for a seat that began on a decoy while a teammate named the truth.
    """
    rows: list[Row] = []
    for key, team in groups(turns[(turns["kind"] == "decoy") & (turns["policy"] == "ALWAYS")], TEAM):
        second = _with_last_round(team).query("round == 2")
        cohorts = {
            ("anchor", "decoy"): _exposed(second, "decoy"),
            ("correct", "truth"): _exposed(second, "truth") & (second["before"] == "decoy"),
        }
        for (move, target), cohort in cohorts.items():
            seats = second.loc[cohort, ["id", "seat", *REPLICATE]]
            arrivals = (
                team[team["outcome"] == target].groupby(["id", "seat"])["round"].min().rename("arrived")
            )
            seats = seats.join(arrivals, on=["id", "seat"])
            for shares in range(1, int(team["rounds"].max()) + 1):
                moved = seats.assign(moved=seats["arrived"] <= shares + 1).groupby(REPLICATE)["moved"].mean()
                row = key | {"move": move, "shares": shares, "seats": len(seats)}
                rows.append(row | effect_row("moved", moved.astype(float), FRACTION))
    estimates = ["moved", "low", "high"]
    return frame(rows, [*TEAM, "move", "shares", "seats", *estimates, "n", "tasks", "unit"], estimates)


def _with_last_round(turns: pd.DataFrame) -> pd.DataFrame:
    """Adds each seat's outcome a round earlier, and whether anyone in its team then named each target."""
    earlier = turns[["id", "round", "seat"]].assign(round=turns["round"] + 1, before=turns["outcome"])
    for target in TARGETS:
        named = (earlier["before"] == target).groupby([earlier["id"], earlier["round"]])
        earlier[f"{target}_named"] = named.transform("max")
    return turns.merge(earlier, on=["id", "round", "seat"])


def _exposed(turns: pd.DataFrame, target: str) -> "pd.Series[bool]":
    return turns[f"{target}_named"] & ~turns["before"].isin([target, "invalid"])


def _moved(turns: pd.DataFrame, target: str) -> "pd.Series[float]":
    return turns.assign(moved=turns["outcome"] == target).groupby(REPLICATE)["moved"].mean().astype(float)


def _means(sides: pd.DataFrame) -> Row:
    return {
        side: effect.value
        for side in ("shared", "silent")
        if (effect := over_replicates(sides[side], FRACTION))
    }
