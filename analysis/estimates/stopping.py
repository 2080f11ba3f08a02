"""Answering the question that an experiment was to settle. It is asked of these tasks, by majority."""

from collections.abc import Iterator

import pandas as pd

from ...text import count
from ..stats.intervals import TAIL
from ..stats.scopes import THESE, Effect
from ..words.wording import NOT_ENOUGH, effect_words, team_words
from .paired import paired_row, slope_rows
from .units import DIFFERENCE, TEAM, Row, groups, look_at, relevant, side_by_side

HIGHER, LOWER, TOO_SMALL, UNDECIDED = "higher", "lower", "too small to matter", "undecided"


def answer(effect: Effect, margin: float) -> str:
    if effect.low is None or effect.high is None:
        return UNDECIDED
    if -margin < effect.low and effect.high < margin:
        return TOO_SMALL
    return HIGHER if effect.low > 0 else LOWER if effect.high < 0 else UNDECIDED


def standing(runs: pd.DataFrame, rule: Row) -> Row:
    """The rule, with the answers and the quantile that stands in for 97.5% at its latest look."""
    return rule | {"quantile": 1 - look_at(runs).nominal(TAIL), "answers": _answers(runs, rule["question"])}


def _answers(runs: pd.DataFrame, question: Row) -> list[Row]:
    """One for each model and team of which the question can be asked."""
    rows = []
    for row, shares in _differences(runs, question) if question["policy"] else _slopes(runs, question):
        own = {name: row[name] for name in (*TEAM, "simulated")}
        own |= {"estimate": None, "low": None, "high": None, "answer": UNDECIDED}
        if "measured" in row and not row.get("lacking"):
            effect = row["measured"].on(THESE)
            own |= {"estimate": effect.value, "low": effect.low, "high": effect.high}
            own |= {"answer": answer(effect, question["margin"] / shares)}
        rows.append(own)
    return rows


def is_settled(rows: list[Row]) -> bool:
    return bool(rows) and all(row["answer"] != UNDECIDED for row in rows)


def _slopes(runs: pd.DataFrame, question: Row) -> Iterator[tuple[Row, int]]:
    """Each with the number of shares that the margin is spread over."""
    for row in slope_rows(runs, question["outcome"]):
        yield row, row["doses"][-1] - row["doses"][0]


def _differences(runs: pd.DataFrame, question: Row) -> Iterator[tuple[Row, int]]:
    one, other = str(question["policy"]), str(question["against"])
    for key, team in groups(relevant(runs, question["outcome"]), TEAM):
        wide = side_by_side(team, question["outcome"]).rename(columns=lambda name: name.partition("+")[0])
        if {one, other} <= set(wide):
            yield key | paired_row("difference", wide[one] - wide[other], DIFFERENCE, team), 1


def answer_words(rows: list[Row], question: Row) -> str:
    outcome, unit = question["outcome"], "points" if question["policy"] else "points a share"
    where = f"under {question['policy']}" if question["policy"] else "with more sharing"
    verdicts = {way: f"{outcome} is {way} {where}" for way in (HIGHER, LOWER)}
    verdicts |= {TOO_SMALL: f"any change in {outcome} is {TOO_SMALL}", UNDECIDED: "it is undecided"}

    def sentence(row: Row) -> str:
        size = NOT_ENOUGH if row["low"] is None else f"{effect_words(row, 'estimate')} {unit}"
        return f"For {team_words(row)} on these tasks, {verdicts[row['answer']]}: {size}."

    return " ".join(map(sentence, rows)) or f"There is {NOT_ENOUGH} to answer it."


def quantile_words(rule: Row) -> str:
    return (
        f"To allow for {count(rule['looks'], 'look')}, the bounds use the "
        f"{rule['quantile']:.4%} quantile in place of 97.5%, in Clopper-Pearson's bound too."
    )


def basis_words(decided_by: str, pooled: bool) -> str:
    """Why the answer may differ from the estimates beside it."""
    ways = ["goes by majority"] * (decided_by != "majority") + ["uses only its own folder's runs"] * pooled
    return f" Unlike the other estimates here, that answer {' and '.join(ways)}." * bool(ways)


def standing_words(rule: Row) -> str:
    """Where an experiment stands with its rule. `rule` is a row of `stopping` in `curve --json`."""
    sizes, looks, asked = rule["sizes"], rule["looks"], f"The question was {rule['asks']}."
    if not looks:
        return f"The question is {rule['asks']}. Its first look comes after {count(sizes[0], 'replicate')}."
    at = f"{sizes[looks - 1]:,} of at most {count(sizes[-1], 'replicate')}, at look {looks} of {len(sizes)}"
    said = answer_words(rule["answers"], rule["question"])
    if rule["lifted"]:
        beyond = " More was then run by choice, which the intervals cannot wholly allow for."
        return f"{asked} The rule to stop was lifted after {at}.{beyond} {said}"
    if rule["settled"] != is_settled(rule["answers"]):
        stood = "settled" if rule["settled"] else "not settled"
        now = "it is open again" if rule["settled"] else "it would be, but no planned look has seen them"
        return f"{asked} It was {stood} after {at}. With the runs that were added since, {now}. {said}"
    if rule["settled"]:
        early = looks < len(sizes) and any(row["answer"] in (HIGHER, LOWER) for row in rule["answers"])
        warning = " An effect that stops a study early tends to be overstated." * early
        return f"{asked} It was settled after {at}. {said}{warning}"
    return f"{asked} It was {'not' if looks == len(sizes) else 'not yet'} settled after {at}. {said}"
