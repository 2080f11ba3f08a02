"""What was found, in sentences. Only an interval that leaves zero out is worded as an effect."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ...text import count, percent, some
from ..analysis import Analysis
from ..estimates.paired import bends
from ..estimates.rates import rates
from ..estimates.units import TEAM, Row, records
from ..stats.intervals import ALPHA
from .tables import of_both, policy
from .wording import effect_in_both, finding, scope, team_words

DID = {  # by outcome: what a rise, a fall and neither are called
    "capture": (
        "led more teams to the decoy",
        "led fewer teams to the decoy",
        "shown to lead teams to the decoy, or away from it",
    ),
    "accuracy": (
        "made teams right more often",
        "made teams right less often",
        "shown to make teams right more often, or less",
    ),
    "passing": (
        "made teams' patches pass the tests more often",
        "made teams' patches pass the tests less often",
        "shown to make teams' patches pass the tests more often, or less",
    ),
}
TOO_LITTLE = "There is not enough data to say what sharing does."
ENDED = {"capture": "ended on the decoy", "accuracy": "found the right answer", "passing": "passed the tests"}
STEPS = {  # by what a slope over windows varies: the cause, and what one step is
    "dose": ("sharing more from the same start", "Per extra share"),
    "onset": ("starting the same shares later", "Per round of delay"),
}


class Finding(NamedTuple):
    """Of one model and team."""

    who: str
    headline: str
    evidence: list[str]  # a few sentences on each outcome
    advice: str  # on which policy to use
    choice: Row


def findings(analysis: Analysis) -> list[Finding]:
    outcomes = list(dict.fromkeys([analysis._outcome, "accuracy", "passing"]))
    estimates = {
        outcome: (
            rates(analysis._compared, outcome),
            *(estimate(outcome) for estimate in (analysis.slopes, analysis.windows, analysis.contrasts)),
        )
        for outcome in outcomes
    }
    bent = {
        (outcome, row["model"], row["team"]): row
        for outcome in outcomes
        for row in bends(analysis._compared, outcome)
    }
    found = []
    for choice in records(analysis.choice()):
        (headline, numbers), *others = (
            _on_outcome(
                outcome,
                bent.get((outcome, choice["model"], choice["team"])),
                *(_of_team(table, choice) for table in estimates[outcome]),
            )
            for outcome in outcomes
        )
        evidence = [numbers, *(f"{said} {more}" for said, more in others if more)]
        advice = f"{finding(choice, analysis.margin)} {scope(choice)}".strip()
        found.append(Finding(team_words(choice), headline, list(filter(None, evidence)), advice, choice))
    return found


def _of_team(table: pd.DataFrame, team: Row) -> list[Row]:
    """Those of its rows that have an interval."""
    own = (table[TEAM] == [team[name] for name in TEAM]).all(axis=1)
    return records(table[own & table["low_these"].notna()])


def _on_outcome(
    outcome: str,
    bend: Row | None,
    cells: list[Row],
    slopes: list[Row],
    windows: list[Row],
    contrasts: list[Row],
) -> tuple[str, str]:
    """The conclusion, and the numbers behind it."""
    if bend:
        return _on_a_bend(outcome, bend, cells)
    trends = [("more sharing", "Per round shared", row) for row in slopes]
    trends += [(*STEPS[row["on"]], row) for row in windows]
    said = [f"{cause.capitalize()} {_did(outcome, _sign(row))}." for cause, _, row in trends if _sign(row)]
    if doubted := [cause for cause, _, row in trends if not _sign(row)]:
        said.append(_not_shown(outcome, doubted))
    numbers = [_extremes(outcome, cells)]
    for _, step, row in trends:
        doubt = "" if _sign(row) else ", which could be chance"
        numbers.append(f"{step}, the estimate is {effect_in_both(row, 'slope')}{doubt}.")
    if not any(_sign(row) for *_, row in trends):
        said += _against_silence(outcome, contrasts)
    if not said and not contrasts:
        return TOO_LITTLE, ""
    return " ".join(said) or _not_shown(outcome, ["sharing"]), " ".join(numbers).strip()


def _on_a_bend(outcome: str, bend: Row, cells: list[Row]) -> tuple[str, str]:
    """No slope is quoted, since no straight line fits."""
    from_first, from_last = bend["sides"]
    rises, falls = DID[outcome][:2]
    early, late = (rises, falls) if from_first["difference"] > 0 else (falls, rises)
    rate = next(cell["rate"] for cell in cells if cell["condition"] == bend["condition"])
    return (
        f"On these tasks, some sharing {early}, and then more sharing {late}.",
        f"{_extremes(outcome, cells)} With {count(bend['dose'], 'share')} it was {percent(rate)}, which is "
        f"{effect_in_both(from_first, 'difference')} against the lowest dose, and "
        f"{effect_in_both(from_last, 'difference')} against the highest.",
    )


def _not_shown(outcome: str, causes: list[str]) -> str:
    subject = f"Neither {' nor '.join(causes)} was" if causes[1:] else f"{causes[0].capitalize()} was not"
    return f"{subject} {DID[outcome][2]}."


def _sign(row: Row) -> int:
    return int(row["low_these"] > 0) - int(row["high_these"] < 0)


def _did(outcome: str, sign: int) -> str:
    return f"{DID[outcome][sign < 0]} on these tasks"


def _is_shown(contrast: Row) -> bool:
    return bool(contrast["p_holm_these"] is not None and contrast["p_holm_these"] < ALPHA)


def _against_silence(outcome: str, contrasts: list[Row]) -> Iterator[str]:
    """A policy can differ from silence though no trend is shown, or none can be taken."""
    for sign in (1, -1):
        if names := [policy(row) for row in contrasts if _is_shown(row) and _sign(row) == sign]:
            yield f"Against never sharing, {some(names)} {_did(outcome, sign)}."


def _extremes(outcome: str, cells: list[Row]) -> str:
    """The rates with no sharing, and with the most."""
    silent = next((cell for cell in cells if cell["policy"] == "NEVER"), None)
    most = max((cell for cell in cells if cell["dose"]), key=lambda cell: cell["dose"], default=None)
    parts = [
        f"{percent(cell['rate'])} of {'those' if silent and cell is most else 'teams'} {words}"
        for cell, words in ((silent, "that never shared"), (most, most and _most_words(most)))
        if cell
    ]
    return ", against ".join([f"{parts[0]} {ENDED[outcome]}", *parts[1:]]) + "." if parts else ""


def _most_words(cell: Row) -> str:
    return "that always shared" if cell["policy"] == "ALWAYS" else f"under {policy(cell)}"


def comparisons(analysis: Analysis) -> Iterator[str]:
    """A sentence on the differences between models, and one on those between teams."""
    for between, estimate in (("models", analysis.models), ("variations of a team", analysis.variations)):
        if rows := [row for row in records(of_both(estimate)) if row["low_these"] is not None]:
            shown = [row for row in rows if _is_shown(row)]
            tally = f"{len(shown) or 'none'} of {count(len(rows), 'comparison')}"
            largest = _largest(max(shown, key=lambda row: abs(row["difference"]))) if shown else ""
            yield f"Between {between}, {tally} showed a difference on these tasks.{largest}"


def _largest(row: Row) -> str:
    return f" The largest is in {row['outcome']}, for {_sides(row)}: {effect_in_both(row, 'difference')}."


def _sides(row: Row) -> str:
    if "against" in row:
        return f"{row['condition']} minus {row['against']} on {row['model']}"
    where = "per round shared" if row["of"] == "slope" else f"under {row['of']}"
    return f"{row['model']} minus {row['other']}, {where}"
