"""The sentences of the findings: what sharing did, which policy to use, and how models and teams differ.

Only an interval that leaves zero out is worded as an effect.
"""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ...text import count, percent, some
from ..estimates.choice import MOST_ACCURATE, OPEN, RARELY_RIGHT, TOO_MANY_FAILED
from ..estimates.estimates import Estimates, of_every_outcome
from ..estimates.paired import bends
from ..estimates.units import NOT_ENOUGH, TEAM, UNDECIDED, Row, on, records
from ..stats.error_rate import is_significant
from ..stats.intervals import LIKE_THESE, THESE
from .phrases import RULES, effect_in_both, effect_words, more_needed, policy, team_words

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
    """What an experiment found for one model and one team."""

    who: str
    headline: str
    evidence: list[str]  # a few sentences on each outcome
    advice: str  # on which policy to use
    choice: Row


def findings(estimates: Estimates) -> list[Finding]:
    outcomes = list(dict.fromkeys([estimates.outcome, "accuracy", "passing"]))
    tables = {
        outcome: (
            estimates.rates(estimates.compared, outcome),
            *(estimate(outcome) for estimate in (estimates.slopes, estimates.windows, estimates.contrasts)),
        )
        for outcome in outcomes
    }
    bent = {
        (outcome, row["model"], row["team"]): row
        for outcome in outcomes
        for row in bends(estimates.compared, outcome)
    }
    found = []
    for choice in records(estimates.choice()):
        (headline, numbers), *others = (
            _on_outcome(
                outcome,
                bent.get((outcome, choice["model"], choice["team"])),
                *(_of_team(table, choice) for table in tables[outcome]),
            )
            for outcome in outcomes
        )
        evidence = [numbers, *(f"{said} {more}" for said, more in others if more)]
        advice = f"{choice_words(choice, estimates.margin)} {reach_words(choice)}".strip()
        found.append(Finding(team_words(choice), headline, list(filter(None, evidence)), advice, choice))
    return found


def choice_words(choice: Row, margin: float) -> str:
    """Which policy to use on these tasks and why, from a row of `Estimates.choice`."""
    use, because, accuracy = choice["use"], choice["because"], percent(choice["accuracy"])
    if because == MOST_ACCURATE:
        return f"Use {use} on these tasks. At {accuracy}, it was more accurate than every other."
    standing = _beaten(choice) + _unconfirmed(choice)
    if use:
        return (
            f"Use {use} on these tasks. Of the policies shown to lose under {margin * 100:g} points of "
            f"accuracy to any other, it shares least. Its accuracy was {accuracy}.{standing}"
        )
    standing = standing or " No policy is shown to be more accurate than another."
    more = more_needed(choice, THESE)
    why = {
        NOT_ENOUGH: ": it takes two policies, and two replicates that are complete under all of them.",
        TOO_MANY_FAILED: ": too many runs failed, and those that are left may be unlike them.",
        RARELY_RIGHT: (
            f": none is shown to be right in more than {margin * 100:g}% of runs, so a loss of accuracy "
            f"would not show. {more}"
        ),
        UNDECIDED: f".{standing} {more}",
    }
    if because in why:
        return f"The data cannot tell yet which policy to use on these tasks{why[because]}"
    return f"Which policy to use depends on your tasks. Over all of these one does best, but {because}."


def reach_words(choice: Row) -> str:
    """What a choice of policy rests on, and whether it reaches beyond these tasks."""
    if not choice["tasks"]:
        return ""
    # A mirror set's tasks are decoy tasks, so beside sets the kinds would not say which the others are.
    noun = "task" if choice["sets"] else f"{' and '.join(choice['kinds'])} task"
    counts = {noun: choice["tasks"] - choice["sets"], "mirror set": choice["sets"]}
    tasks = " and ".join(count(number, name) for name, number in counts.items() if number)
    sentences = [f"This rests on {tasks}, with {count(choice['n'], 'replicate')} in all."]
    if "decoy" not in choice["kinds"]:
        sentences.append("No task has a decoy.")
    if "standard" not in choice["kinds"]:
        sentences.append("Every task has a decoy.")
    return " ".join([*sentences, _beyond(choice)])


def other_rules_words(choice: Row, by_rule: dict[str, Row]) -> str:
    """Whether a choice of policy holds however a team decides, given the choice under each other rule."""
    if not choice["use"]:
        return ""
    changes = [
        f"by {RULES[rule]}, {'use ' + other['use'] if other['use'] else 'the data cannot tell'}"
        for rule, other in by_rule.items()
        if other["use"] != choice["use"]
    ]
    if changes:
        return f"The choice depends on how a team decides: {'; '.join(changes)}."
    return "The choice holds under all three ways to decide."


def comparisons(estimates: Estimates) -> Iterator[str]:
    """A sentence on the differences between models, and one on those between teams."""
    for between, estimate in (("models", estimates.models), ("variations of a team", estimates.variations)):
        rows = [row for row in records(of_every_outcome(estimate)) if row["low_these"] is not None]
        if not rows:
            continue
        shown = [row for row in rows if is_significant(row["p_holm_these"])]
        tally = f"{len(shown) or 'none'} of {count(len(rows), 'comparison')}"
        sentence = f"Between {between}, {tally} showed a difference on these tasks."
        if shown:
            largest = max(shown, key=lambda row: abs(row["difference"]))
            size = effect_in_both(largest, "difference")
            sentence += f" The largest is in {largest['outcome']}, for {_sides(largest)}: {size}."
        yield sentence


def _of_team(table: pd.DataFrame, team: Row) -> list[Row]:
    """The rows of one model and team that have an interval."""
    own = [row for row in records(table) if all(row[name] == team[name] for name in TEAM)]
    return [row for row in own if row["low_these"] is not None]


def _on_outcome(
    outcome: str,
    bend: Row | None,
    cells: list[Row],
    slopes: list[Row],
    windows: list[Row],
    contrasts: list[Row],
) -> tuple[str, str]:
    """The conclusion about one outcome, and the numbers behind it."""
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
    """The conclusion and numbers for a curve that turns. No slope is quoted, since no straight line fits."""
    lowest, highest = (effect_words(on(THESE, side), "difference") for side in bend["sides"])
    rises, falls, _ = DID[outcome]
    early, late = (rises, falls) if bend["sides"][0]["difference"] > 0 else (falls, rises)
    rate = next(cell["rate"] for cell in cells if cell["condition"] == bend["condition"])
    return (
        f"On these tasks, some sharing {early}, and then more sharing {late}.",
        f"{_extremes(outcome, cells)} With {count(bend['dose'], 'share')} it was {percent(rate)}. In points, "
        f"with 95% intervals on these tasks, that is {lowest} against the lowest dose, and {highest} against "
        "the highest.",
    )


def _not_shown(outcome: str, causes: list[str]) -> str:
    *_, neither = DID[outcome]
    if len(causes) > 1:
        return f"Neither {' nor '.join(causes)} was {neither}."
    return f"{causes[0].capitalize()} was not {neither}."


def _sign(row: Row) -> int:
    """1 for a rise that is shown on these tasks, -1 for a fall, and 0 for neither."""
    if row["low_these"] > 0:
        return 1
    return -1 if row["high_these"] < 0 else 0


def _did(outcome: str, sign: int) -> str:
    rises, falls, _ = DID[outcome]
    return f"{rises if sign > 0 else falls} on these tasks"


def _against_silence(outcome: str, contrasts: list[Row]) -> Iterator[str]:
    """Sentences on the policies that differ from NEVER, as they can even where no trend is shown."""
    shown = [row for row in contrasts if is_significant(row["p_holm_these"])]
    for sign in (1, -1):
        if names := [policy(row) for row in shown if _sign(row) == sign]:
            yield f"Against never sharing, {some(names)} {_did(outcome, sign)}."


def _extremes(outcome: str, cells: list[Row]) -> str:
    """A sentence with the rates under no sharing, and under the most."""
    silent = next((cell for cell in cells if cell["policy"] == "NEVER"), None)
    most = max((cell for cell in cells if cell["dose"]), key=lambda cell: cell["dose"], default=None)
    if not silent:
        return f"{percent(most['rate'])} of teams {_most_words(most)} {ENDED[outcome]}." if most else ""
    sentence = f"{percent(silent['rate'])} of teams that never shared {ENDED[outcome]}"
    if most:
        sentence += f", against {percent(most['rate'])} of those {_most_words(most)}"
    return f"{sentence}."


def _most_words(cell: Row) -> str:
    return "that always shared" if cell["policy"] == "ALWAYS" else f"under {policy(cell)}"


def _sides(row: Row) -> str:
    if "against" in row:
        return f"{row['condition']} minus {row['against']} on {row['model']}"
    where = "per round shared" if row["of"] == "slope" else f"under {row['of']}"
    return f"{row['model']} minus {row['other']}, {where}"


def _beaten(choice: Row) -> str:
    if not choice["beaten"]:
        return ""
    return f" Less accurate than some other policy: {', '.join(choice['beaten'])}."


def _unconfirmed(choice: Row) -> str:
    """Why a contrast that its table shows may count for nothing in the choice."""
    if not choice["unconfirmed"]:
        return ""
    number = len(choice["compared"])
    return (
        f" The contrasts show {', '.join(choice['unconfirmed'])} to differ from NEVER in accuracy. The "
        f"choice does not count that, since it corrects for all {number * (number - 1) // 2} pairs of "
        "policies, and uses only replicates that are complete under all of them."
    )


def _beyond(choice: Row) -> str:
    """What the choice is on tasks like these."""
    use = choice["use_like_these"]
    if choice["tasks"] == 1:
        return "To speak of tasks like these takes more tasks."
    if use and use == choice["use"]:
        return "It holds on tasks like these too."
    if use:
        return f"On tasks like these, use {use}."
    sentence = f"On tasks like these the data cannot tell{'' if choice['use'] else ' either'}."
    return (
        f"{sentence} {more_needed(choice, LIKE_THESE)}" if choice["because_like_these"] in OPEN else sentence
    )
