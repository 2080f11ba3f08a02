"""How a location spreads through a team, on the decoy tasks. `turns` holds complete runs only."""

from collections.abc import Iterable, Iterator

import pandas as pd

from .units import (
    DIFFERENCE,
    FRACTION,
    ON_THE_CURVE,
    SAMPLE,
    TASK_REPLICATE,
    TEAM,
    Row,
    effect_row,
    frame,
    groups,
    look_at,
    over_replicates,
    rate_row,
    unit_mean,
)
from .windows import is_window

TARGETS = ("decoy", "truth")
MOVES = {"anchor": "decoy", "correct": "truth"}
TWIN = [*TASK_REPLICATE, "round", "seat"]


def by_round(turns: pd.DataFrame) -> pd.DataFrame:
    """The capture that each condition would have if its team voted in each round."""
    turns = turns[turns["kind"] == "decoy"]
    keys = [*TEAM, "condition", "round"]
    teams = (
        turns.assign(captured=turns["team_verdict"] == "decoy", seat_rate=turns["outcome"] == "decoy")
        .groupby([*keys, *TASK_REPLICATE, "looks"], sort=False, as_index=False)
        .agg({"captured": "max", "seat_rate": "mean"})
        .set_index(TASK_REPLICATE)
    )
    rows = [
        key
        | rate_row(group["captured"], look_at(group))
        | {"n": len(group), "seat_rate": unit_mean(group["seat_rate"])}
        for key, group in groups(teams, keys)
    ]
    estimates = ["rate", "low", "high", "seat_rate"]
    return frame(rows, [*keys, "n", *estimates], estimates)


def flips(rows: Iterable[Row]) -> pd.DataFrame:
    """How often a seat moves to a location that a teammate named: after a share, and in the silent twin.

    Only a run's first share counts, since up to there its NEVER twin is the very same team. With a
    confederate, that share must be one in which it is heard. The excess
    toward the decoy minus the excess toward the truth says whether errors spread faster than corrections.
    That is taken only in teams with as many seats on each, or it would measure head count.
    """
    estimates = ["shared", "silent", "excess", "low", "high", "p"]
    table = frame(rows, [*TEAM, "toward", "chances", *estimates, *SAMPLE], estimates)
    return table.astype({"chances": "Int64"})


def flip_rows(turns: pd.DataFrame) -> Iterator[Row]:
    for key, team in groups(turns[turns["kind"] == "decoy"], TEAM):
        team, look = _with_last_round(team), look_at(team)
        heard = team[team["saw_peers"] & (team["policy"].str.fullmatch(ON_THE_CURVE) | is_window(team))]
        first = heard[heard["round"] == heard.groupby("id")["round"].transform("min")]
        first, never = first[first["round"] > first["heard_from"]], team[team["policy"] == "NEVER"]
        first = first.sort_values("policy", kind="stable").drop_duplicates(TWIN)  # windows repeat an onset
        first, silent = first.merge(never[TWIN], on=TWIN), never.merge(first[TWIN].drop_duplicates(), on=TWIN)
        if first.empty:
            continue
        for target in TARGETS:
            sides = _after_and_without(first, silent, target)
            row = key | {"toward": target, "chances": int(_exposed(first, target).sum())}
            yield row | _means(sides) | effect_row("excess", _excess(sides), DIFFERENCE, look)
        level = [side[side["on_decoy"] == side["on_truth"]] for side in (first, silent)]
        both = pd.concat(
            {target: _excess(_after_and_without(level[0], level[1], target)) for target in TARGETS}, axis=1
        )
        gap = effect_row("excess", both["decoy"] - both["truth"], (-2, 2), look)
        yield key | {"toward": "decoy minus truth"} | gap


def shares_needed(rows: Iterable[Row]) -> pd.DataFrame:
    """Under ALWAYS, the fraction of seats that have moved after each number of shares.

    To `anchor` is to name a decoy, for a seat that did not in round 1 while a teammate did. To `correct` is
    to name the truth, for a seat that began on a decoy while a teammate named the truth. `silent` is the
    same under NEVER. With a confederate, all is counted from the round in which it is first heard.
    """
    estimates = ["moved", "low", "high", "silent"]
    return frame(rows, [*TEAM, "move", "shares", "seats", *estimates, *SAMPLE], estimates)


def needed_rows(turns: pd.DataFrame) -> Iterator[Row]:
    for key, team in groups(turns[turns["kind"] == "decoy"], TEAM):
        always, never = (team[team["policy"] == policy] for policy in ("ALWAYS", "NEVER"))
        if always.empty:
            continue
        for move in MOVES:
            cohort, twins = _cohort(always, move), _cohort(never, move)
            for shares in range(1, int((team["rounds"] - team["heard_from"]).max()) + 2):
                moved, silent = (
                    _fraction(seats, seats["arrived"] <= shares + seats["heard_from"])
                    for seats in (cohort, twins)
                )
                row = key | {"move": move, "shares": shares, "seats": len(cohort)}
                row |= _means(pd.DataFrame({"silent": silent.reindex(moved.index)}))
                yield row | effect_row("moved", moved, FRACTION, look_at(team))


def _cohort(turns: pd.DataFrame, move: str) -> pd.DataFrame:
    """The seats that could make the move at the first share, each with the round in which it first did."""
    later, target = _with_last_round(turns), MOVES[move]
    second = later[later["round"] == later["heard_from"] + 1]
    seats = second[_exposed(second, target)]
    if move == "correct":
        seats = seats[seats["before"] == "decoy"]
    there = turns[(turns["outcome"] == target) & (turns["round"] > turns["heard_from"])]
    arrivals = there.groupby(["id", "seat"])["round"].min().rename("arrived")
    return seats.join(arrivals, on=["id", "seat"])


def _with_last_round(turns: pd.DataFrame) -> pd.DataFrame:
    """The turns, with each seat's outcome a round earlier, and how many were then on each target.

    Those counts are of the seat and its peers.
    """
    earlier = turns[["id", "round", "seat"]].assign(round=turns["round"] + 1, before=turns["outcome"])
    for target in TARGETS:
        earlier[f"on_{target}"] = turns[f"peers_on_{target}"] + (turns["outcome"] == target)
    return turns.merge(earlier, on=["id", "round", "seat"])


def _exposed(turns: pd.DataFrame, target: str) -> "pd.Series[bool]":
    """Whether each seat could move to the target: a peer had named it, and the seat another place."""
    return (turns[f"on_{target}"] > 0) & ~turns["before"].isin([target, "invalid"])


def _after_and_without(first: pd.DataFrame, silent: pd.DataFrame, target: str) -> pd.DataFrame:
    exposed = {name: side[_exposed(side, target)] for name, side in (("shared", first), ("silent", silent))}
    moved = {name: _fraction(side, side["outcome"] == target) for name, side in exposed.items()}
    return pd.concat(moved, axis=1).dropna()


def _excess(sides: pd.DataFrame) -> "pd.Series[float]":
    return sides["shared"] - sides["silent"]


def _fraction(seats: pd.DataFrame, moved: "pd.Series[bool]") -> "pd.Series[float]":
    return moved.groupby([seats[name] for name in TASK_REPLICATE]).mean().astype(float)


def _means(sides: pd.DataFrame) -> Row:
    means = {str(side): over_replicates(sides[side], FRACTION) for side in sides}
    return {side: mean.value for side, mean in means.items() if mean}
