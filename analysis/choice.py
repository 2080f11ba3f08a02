"""Which policy to use. It goes by accuracy, since a team that never agrees is never captured."""

from itertools import combinations

import pandas as pd

from .intervals import ALPHA, Effect, holm
from .units import (
    DIFFERENCE,
    FRACTION,
    TEAM,
    Row,
    complete,
    effect_row,
    frame,
    groups,
    over_replicates,
    side_by_side,
    unit,
    unit_mean,
)


def choices(runs: pd.DataFrame, margin: float) -> pd.DataFrame:
    """For each model and team, the policy that the evidence supports, if any, and those that it rules out.

    A policy is chosen if it is more accurate than every other. Failing that, the one with the fewest shares
    among those shown to be within `margin` of every other, and beaten by none.
    """
    rows = [key | _choose(team, margin) for key, team in groups(runs, TEAM)]
    columns = [*TEAM, "use", "because", "accuracy", "beaten", "compared", "n", "tasks", "unit", "kinds"]
    return frame(rows, columns, ["accuracy"])


def _choose(team: pd.DataFrame, margin: float) -> Row:
    done, wide = complete(team), side_by_side(team, "accuracy")
    names = list(wide.columns)
    leads: dict[tuple[str, str], Effect] = {}
    for one, other in combinations(names, 2):
        effect = over_replicates(wide[one] - wide[other], DIFFERENCE)
        if effect and effect.error:
            leads[one, other] = effect
    adjusted = holm([effect.p for effect in leads.values()])
    wins = {
        pair if effect.value > 0 else pair[::-1]
        for (pair, effect), p in zip(leads.items(), adjusted, strict=True)
        if p is not None and p < ALPHA
    }
    leads |= {(other, one): effect._replace(value=-effect.value) for (one, other), effect in leads.items()}

    def within_margin(one: str, other: str) -> bool:
        # Any of the policies might have passed by luck, so each gets a share of the error rate.
        p = leads[one, other].p_above(-margin) if (one, other) in leads else None
        return p is not None and p < ALPHA / len(names)

    beaten = [name for name in names if any((other, name) in wins for other in names)]
    rivals = {name: [other for other in names if other != name] for name in names if len(names) > 1}
    best = [name for name, others in rivals.items() if all((name, other) in wins for other in others)]
    good = [
        name
        for name, others in rivals.items()
        if name not in beaten and all(within_margin(name, other) for other in others)
    ]
    doses = done.groupby("condition")["dose"].mean()
    use, because = None, "undecided" if leads else "not enough data"
    if leads and not wide.any(axis=None):
        because = "never right"
    elif best:
        use, because = best[0], "most accurate"
    elif good:
        use, because = min(good, key=lambda name: doses[name]), "as accurate, with the fewest shares"
    chosen = done[done["condition"] == use]
    return {
        "use": use,
        "because": because,
        "accuracy": unit_mean(chosen["verdict"] == "truth", chosen["task"]),
        "beaten": beaten,
        "compared": names,
        "n": len(wide),
        "tasks": done["task"].nunique(),
        "unit": unit(done["task"].nunique()),
        "kinds": sorted(done["kind"].unique()),
    }


def savings(runs: pd.DataFrame, margin: float) -> pd.DataFrame:
    """Each other policy against ALWAYS, by kind of task: the shares and tokens it saves, and at what loss.

    `p_no_loss` tests that accuracy falls by less than `margin`. `p_equivalent` tests both directions (TOST).
    """
    rows = []
    for key, team in groups(runs, [*TEAM, "kind"]):
        if (always := team.loc[(team["policy"] == "ALWAYS") & (team["rounds"] > 0), "condition"]).empty:
            continue
        team = team.assign(tokens=team["input_tokens"] + team["output_tokens"])
        right, doses, tokens = (side_by_side(team, value) for value in ("accuracy", "dose", "tokens"))
        reference = always.iloc[0]
        for name in right.columns.drop(reference):
            differences = right[name] - right[reference]
            row = (
                key
                | {"condition": name, "margin": margin}
                | effect_row("difference", differences, DIFFERENCE)
            )
            if shares := over_replicates(1 - doses[name] / doses[reference], FRACTION):
                row |= {"shares_saved": shares.value, "saved_low": shares.low, "saved_high": shares.high}
            paired = tokens[differences.notna()]
            if spent := paired[reference].sum():
                row["tokens_saved"] = 1 - paired[name].sum() / spent
            rows.append(row | _equivalence(over_replicates(differences, DIFFERENCE), margin))
    estimates = ["difference", "low", "high", "p_no_loss", "p_equivalent"]
    estimates += ["shares_saved", "saved_low", "saved_high", "tokens_saved"]
    columns = [*TEAM, "kind", "condition", *estimates, "margin", "conclusion", "n", "tasks", "unit"]
    return frame(rows, columns, estimates)


def _equivalence(effect: Effect | None, margin: float) -> Row:
    no_loss, gain = (effect.p_above(-margin), effect.p_above(margin)) if effect else (None, None)
    if no_loss is None or gain is None:
        return {"conclusion": "not enough data"}
    equivalent = max(no_loss, 1 - gain)
    conclusion = "undecided"
    if equivalent < ALPHA:
        conclusion = "equivalent"
    elif no_loss < ALPHA:
        conclusion = "no loss"
    elif 1 - no_loss < ALPHA:
        conclusion = "a loss"
    return {"p_no_loss": no_loss, "p_equivalent": equivalent, "conclusion": conclusion}
