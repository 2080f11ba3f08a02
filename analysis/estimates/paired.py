"""Slopes and contrasts. Each is taken within a replicate, and only then averaged across units."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..stats.error_rate import holm, is_significant
from .units import (
    DIFFERENCE,
    ON_THE_CURVE,
    SAMPLE,
    SUFFIXES,
    TEAM,
    Row,
    complete,
    effect_row,
    frame,
    groups,
    look_at,
    policy_in,
    relevant,
    side_by_side,
    tuples,
)

PAIRS = [*SAMPLE, "left_out", "simulated"]
TESTED = ["difference", "low", "high", "p", "p_holm"]
SAME_VIEWS = ["unit", "replicate", "task"]  # two models share no calls, so their seeds need not match


def slope_weights(doses: ArrayLike) -> tuple[NDArray[np.float64], float]:
    """Weights that make `outcomes @ weights` the least-squares slope, and the steepest slope of 0s and 1s."""
    centred = np.asarray(doses, dtype=float) - np.mean(np.asarray(doses, dtype=float))
    weights = centred / (centred @ centred)
    return weights, float(weights.clip(min=0).sum())


def slopes(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """The change for each share, over NEVER, the fixed delays and ALWAYS."""
    columns = [*TEAM, *by, "slope", "low", "high", "p", "doses", "lacking", *PAIRS]
    return frame(slope_rows(runs, outcome, by), columns, ["slope", "low", "high", "p"])


def slope_rows(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> Iterator[Row]:
    for key, team in groups(_on_the_curve(relevant(runs, outcome)), [*TEAM, *by]):
        if (doses := _doses(team)).nunique() > 1:
            values, steepest = _replicate_slopes(team, outcome, doses)
            lacking = [name for name in team["condition"].unique() if name not in doses.index]
            row = key | {"doses": sorted(set(doses)), "lacking": lacking}
            yield row | paired_row("slope", values, (-steepest, steepest), team)


def bends(runs: pd.DataFrame, outcome: str) -> Iterator[Row]:
    """For each team whose curve is shown to rise and then fall, or the reverse, the dose at which it turns.

    A straight line would misdescribe such a curve. The turning point must differ from the lowest dose and
    from the highest, in the same direction, on these tasks and with Holm's correction for the doses tried.
    """
    for key, team in groups(_on_the_curve(relevant(runs, outcome)), TEAM):
        if (doses := _doses(team).sort_values()).nunique() < 3:
            continue
        wide, (first, *middle, last) = side_by_side(team, outcome), doses.index
        turns: list[Row] = []
        for name in middle:
            sides = [
                paired_row("difference", wide[name] - wide[end], DIFFERENCE, team) for end in (first, last)
            ]
            tested = all(side.get("p_these") is not None for side in sides)
            agree = tested and sides[0]["difference"] * sides[1]["difference"] > 0
            p = max(side["p_these"] for side in sides) if agree else 1.0
            turns.append(key | {"condition": name, "dose": doses[name], "sides": sides, "p": p})
        adjusted = holm([turn["p"] for turn in turns])
        if shown := [turn for turn, p in zip(turns, adjusted, strict=True) if is_significant(p)]:
            yield max(shown, key=lambda turn: abs(turn["sides"][0]["difference"]))


def contrasts(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """Each condition minus NEVER in the same team. Holm's correction is within one team's contrasts."""
    rows = []
    for key, team in groups(relevant(runs, outcome), [*TEAM, *by]):
        if (never := team.loc[team["policy"] == "NEVER", "condition"]).empty:
            continue
        wide = side_by_side(team, outcome)
        silent = wide.pop(never.iloc[0])
        rows += _corrected(
            [
                key | {"condition": name} | paired_row("difference", wide[name] - silent, DIFFERENCE, team)
                for name in wide
            ]
        )
    return frame(rows, [*TEAM, *by, "condition", *TESTED, *PAIRS], TESTED)


def between_models(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """`model` minus `other`, in each condition and in the slope, on the replicates that both ran."""
    rows = []
    for key, team in groups(relevant(runs, outcome), ["team", *by]):
        for other, model in combinations(team["model"].unique(), 2):
            pair = team[team["model"].isin([model, other])]
            names = key | {"model": model, "other": other}
            rows += _corrected([names | row for row in _differences(pair, model, other, outcome)])
    return frame(rows, ["model", "other", "team", *by, "of", *TESTED, *PAIRS], TESTED)


def variations(runs: pd.DataFrame, outcome: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """Each condition minus the same policy in a plainer team, and a gate minus its random twin.

    Holm's correction is over one model's rows.
    """
    rows = []
    for key, own in groups(relevant(runs, outcome), ["run_model", *by]):
        if not (pairs := _varied_pairs(own)):
            continue
        models, teams = _by_condition(own, "model"), _by_condition(own, "team")
        wide, family = side_by_side(own, outcome), []
        for name, other in pairs:
            both = own[own["condition"].isin([name, other])]
            row = key | {"model": models[name], "team": teams[name], "condition": name, "against": other}
            family.append(row | paired_row("difference", wide[name] - wide[other], DIFFERENCE, both))
        rows += _corrected(family)
    return frame(rows, [*TEAM, *by, "condition", "against", *TESTED, *PAIRS], TESTED)


def paired_row(name: str, values: "pd.Series[float]", limits: tuple[float, float], runs: pd.DataFrame) -> Row:
    """An `effect_row` of values taken within the replicates of `runs`, with how many of those gave none."""
    row = effect_row(name, values, limits, look_at(runs))
    replicates = len(set(tuples(runs, [str(level) for level in values.index.names[:-1]])))
    return row | {"left_out": replicates - row["n"], "simulated": bool(runs["simulated"].any())}


def _varied_pairs(runs: pd.DataFrame) -> list[tuple[str, str]]:
    """The conditions that `variations` compares. Two that are bound to be the very same calls are no test."""
    teams, calls = _by_condition(runs, "team"), _by_condition(runs, "calls")
    labels = {(policy_in(name), team): name for name, team in teams.items()}
    distinct_teams = list(dict.fromkeys(teams.values()))
    pairs = []
    for (policy, team), name in labels.items():
        pairs += [(name, labels.get((policy, plainer), "")) for plainer in _plainer(team, distinct_teams)]
    pairs += dict.fromkeys(zip(runs["pilot"], runs["condition"], strict=True))
    both_run = [(one, other) for one, other in pairs if one in calls and other in calls]
    return [(one, other) for one, other in both_run if calls[one] != calls[other]]


def _by_condition(runs: pd.DataFrame, column: str) -> Row:
    return dict(zip(runs["condition"], runs[column], strict=True))


def _plainer(team: str, teams: list[str]) -> list[str]:
    """The nearest teams that lack some of this one's settings and have no other, or else the plainest."""
    settings = {one: set(re.split(r"\+(?!confederate_from)", one)) - {"default"} for one in teams}
    within = [one for one in teams if settings[one] < settings[team]]
    nearest = [one for one in within if not any(settings[one] < settings[other] for other in within)]
    if nearest:
        return nearest
    plainest = min(teams, key=lambda one: len(settings[one]))
    return [] if plainest == team else [plainest]


def _differences(pair: pd.DataFrame, model: str, other: str, outcome: str) -> Iterator[Row]:
    pair = pair[pair.groupby("condition")["model"].transform("nunique") == 2]
    for key, runs in groups(pair, ["condition"]):
        wide = side_by_side(runs, outcome, across="model").groupby(SAME_VIEWS).mean()
        yield {"of": key["condition"]} | paired_row("difference", wide[model] - wide[other], DIFFERENCE, runs)
    line = _on_the_curve(pair)
    if (doses := _doses(line)).nunique() > 1:
        (one, steepest), (two, _) = (
            _replicate_slopes(line[line["model"] == name], outcome, doses) for name in (model, other)
        )
        gap = one.groupby(SAME_VIEWS).mean() - two.groupby(SAME_VIEWS).mean()
        yield {"of": "slope"} | paired_row("difference", gap, (-2 * steepest, 2 * steepest), line)


def _on_the_curve(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["policy"].str.fullmatch(ON_THE_CURVE)]


def _doses(runs: pd.DataFrame) -> "pd.Series[int]":
    return complete(runs).groupby("condition")["dose"].first().astype(int)


def _replicate_slopes(
    runs: pd.DataFrame, outcome: str, doses: "pd.Series[int]"
) -> tuple["pd.Series[float]", float]:
    """Each replicate's slope, and the steepest that it could be.

    A replicate that lacks any of the doses has none, since the curve need not be straight.
    """
    weights, steepest = slope_weights(doses)
    wide = side_by_side(runs, outcome)[list(doses.index)]
    return (wide * weights).sum(axis=1, skipna=False), steepest


def _corrected(family: list[Row]) -> list[Row]:
    """The rows of one family of tests, each with its p-values after Holm's correction."""
    for suffix in SUFFIXES:
        adjusted = holm([row.get(f"p{suffix}") for row in family])
        family = [row | {f"p_holm{suffix}": p} for row, p in zip(family, adjusted, strict=True)]
    return family
