"""Estimates as words. What cannot be estimated says so."""

import pandas as pd

from ...model_names import mark_of
from ...text import count, percent, span
from ..estimates.units import Row, groups, on
from ..stats.scopes import GROWTH, LIKE_THESE, THESE

NOT_ENOUGH = "not enough data"
OPEN = ("undecided", "rarely right")  # the reasons for no choice that a larger study might remove
RULES = {
    "majority": "a strict majority of the seats",
    "weighted": "a vote weighted by confidence",
    "confident": "the most confident seat",
}
SCOPE_WORDS = {THESE: "on these tasks", LIKE_THESE: "on tasks like these"}
STATISTICS = (
    "Intervals are 95%, in two scopes. On these tasks, the tasks are fixed and the unit is the replicate. On "
    "tasks like these, the unit is the task, and the interval holds the first. A rate has a Clopper-Pearson "
    "interval in the first scope, and in the second a Wilson interval with the t quantile and an effective "
    "sample size. Slopes and contrasts are taken within each replicate that is complete on all sides, and "
    "have t intervals whose variance is padded as if one more unit had strayed by the most that one "
    "replicate can. They are widened to hold every difference d that a score test with the variance "
    "|d|(1-|d|) keeps, and in the second scope to allow for kinds of task that were not drawn. A bound is "
    "adjusted where a better result would otherwise lower it. Contrasts are Holm-corrected within a model, "
    "team and outcome, though their intervals are not. ADAPTIVE chooses its own dose, and is left out of the "
    "slope. Fixed delays change onset and dose together."
)
SETS = (
    "The tasks of a mirror set share calls, so a set counts as one task, and its outcome in a replicate is "
    "the mean over its tasks."
)
SET_STATISTICS = (
    f"{SETS} The intervals take those fractions as they are. A replicate of a set is left out of a condition "
    "unless it is complete in each of the set's tasks that were run."
)


def points(value: float | None) -> str:
    return "-" if value is None else f"{value * 100:+.1f}"


def p_value(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def rate_words(row: Row, name: str = "rate", low: str = "low", high: str = "high") -> str:
    if row[name] is None:
        return NOT_ENOUGH
    ends = "one replicate" if row[low] is None else f"{percent(row[low])} to {percent(row[high])}"
    return f"{percent(row[name])} ({ends})"


def effect_words(row: Row, name: str) -> str:
    """In percentage points."""
    return NOT_ENOUGH if row["low"] is None else f"{points(row[name])} ({effect_ends(row)})"


def effect_ends(row: Row) -> str:
    """Only a difference of two differences can pass 100 points, and there the interval is left open."""
    low, high = row["low"], row["high"]
    if low is None:
        return "-"
    if low < -1 or high > 1:
        return f"{points(low)} or more" if low >= -1 else f"{points(high)} or less" if high <= 1 else "any"
    return f"{points(low)} to {points(high)}"


def effect_in_both(row: Row, name: str, unit: str = "points") -> str:
    """For an estimate that stands outside a table."""
    rows = {words: on(scope, row) for scope, words in SCOPE_WORDS.items()}
    ends = [f"{effect_ends(one)} {words}" for words, one in rows.items() if one["low"] is not None]
    return f"{points(row[name])} {unit} (95% interval {', and '.join(ends)})" if ends else NOT_ENOUGH


def team_words(row: Row) -> str:
    team = row.get("team", "default")
    model = f"{row['model']} ({mark_of([row['model'], team])})" if row["simulated"] else row["model"]
    return str(model) if team == "default" else f"{model}, {team}"


def mark(table: pd.DataFrame) -> str:
    """The word for the rows that no real model made: "simulated", "scripted" or both. It is empty if none."""
    unreal = table[table["simulated"].astype(bool)]
    return mark_of([*unreal["model"], *unreal["team"]]) if len(unreal) else ""


def not_evidence(table: pd.DataFrame) -> list[str]:
    """The warning that goes with simulated or scripted rows, if the table has any."""
    word = mark(table)
    return [f"{word.upper()} data: no evidence about any real model."] if word else []


def by_series(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table's parts, one for each model and team, by title."""
    keys = [name for name in ("model", "team", "simulated") if name in table]
    return {team_words(key): part for key, part in groups(table, keys)}


def caveats(cells: pd.DataFrame) -> list[str]:
    """What a reader must know before quoting these cells of the curve."""
    cells = cells[cells["n"] > 0]
    notes = not_evidence(cells)
    method = "intervals on these tasks"
    if cells["low_like_these"].notna().any():
        method += " (thick bars), and on tasks like these (thin bars)"
    plain, sets = cells["tasks"] - cells["sets"], cells["sets"]
    kind = "decoy task" if "captured" in cells else "task"
    tasks = [span(part, noun) for part, noun in ((plain, kind), (sets, "mirror set")) if part.any()]
    notes.append(f"{span(cells['n'], 'run')} a point, on {' and '.join(tasks)}. 95% {method}.")
    notes += [SETS] * bool(sets.any())
    if cells["replicates"].min() < 20:
        widest = (cells["high_these"] - cells["low_these"]).max()
        notes.append(
            f"This is a small sample: on these tasks an interval spans up to {widest * 100:.0f} points."
        )
    if cells["policy"].str.startswith("FIXED_DELAY").any():
        notes.append("A fixed delay changes the onset and the dose together.")
    return notes


def finding(choice: Row, margin: float) -> str:
    """One row of `choice.choices`, in plain words. It speaks of these tasks."""
    use, because, accuracy = choice["use"], choice["because"], percent(choice["accuracy"])
    worse = f" Less accurate than some other policy: {', '.join(choice['beaten'])}." * bool(choice["beaten"])
    standing = worse + _unconfirmed(choice)
    if because == "most accurate":
        return f"Use {use} on these tasks. At {accuracy}, it was more accurate than every other."
    if use:
        return (
            f"Use {use} on these tasks. Of the policies shown to lose under {margin * 100:g} points of "
            f"accuracy to any other, it shares least. Its accuracy was {accuracy}.{standing}"
        )
    standing = standing or " No policy is shown to be more accurate than another."
    more = more_needed(choice, THESE)
    why = {
        NOT_ENOUGH: ": it takes two policies, and two replicates that are complete under all of them.",
        "too many runs failed": ": too many runs failed, and those that are left may be unlike them.",
        "rarely right": (
            f": none is shown to be right in more than {margin * 100:g}% of runs, so a loss of accuracy "
            f"would not show. {more}"
        ),
        "undecided": f".{standing} {more}",
    }
    if because in why:
        return f"The data cannot tell yet which policy to use on these tasks{why[because]}"
    return f"Which policy to use depends on your tasks. Over all of these one does best, but {because}."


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


def more_needed(row: Row, scope: str) -> str:
    """What would settle an undecided choice or claim."""
    noun, each = ("replicates", " of each task") if scope == THESE else ("tasks", "")
    if number := row[f"{noun}_needed"]:
        sets = " A mirror set counts as one task." * bool(row["sets"] and scope != THESE)
        return f"About {number:,} {noun}{each} should settle it, if the results stay as they are.{sets}"
    return f"If the results stay as they are, not even {GROWTH[-1]} times the {noun} would settle it."


def scope(choice: Row) -> str:
    """What a finding rests on, and whether it reaches beyond these tasks."""
    if not choice["tasks"]:
        return ""
    # A mirror set's tasks are decoy tasks, so beside sets the kinds would not say which the others are.
    tasks = _tasks_words(choice, "task" if choice["sets"] else f"{' and '.join(choice['kinds'])} task")
    kinds = {"decoy": " No task has a decoy.", "standard": " Every task has a decoy."}
    lacking = "".join(words for kind, words in kinds.items() if kind not in choice["kinds"])
    return f"This rests on {tasks}, with {count(choice['n'], 'replicate')} in all.{lacking}{_beyond(choice)}"


def _beyond(choice: Row) -> str:
    use, because = choice["use_like_these"], choice["because_like_these"]
    if choice["tasks"] == 1:
        return " To speak of tasks like these takes more tasks."
    if use:
        return (
            " It holds on tasks like these too."
            if use == choice["use"]
            else f" On tasks like these, use {use}."
        )
    more = f" {more_needed(choice, LIKE_THESE)}" * (because in OPEN)
    return f" On tasks like these the data cannot tell{'' if choice['use'] else ' either'}.{more}"


def verdict_words(claim: Row, scope: str) -> str:
    """One row of `claims.claims`: its verdict in one scope, the estimate, and what would settle it."""
    claim = on(scope, claim)
    if claim["verdict"] == NOT_ENOUGH:
        return f"{NOT_ENOUGH}."
    more = f" {more_needed(claim, scope)}" * (claim["verdict"] == "undecided")
    return f"{claim['verdict']}. {claim['estimate']}.{more}"


def doses_words(slope: Row) -> str:
    lacking = f" (no run of {', '.join(slope['lacking'])} is complete)" * bool(slope["lacking"])
    return ",".join(map(str, slope["doses"])) + lacking


def _tasks_words(row: Row, noun: str) -> str:
    counts = {noun: row["tasks"] - row["sets"], "mirror set": row["sets"]}
    return " and ".join(count(number, name) for name, number in counts.items() if number)
