"""The curve and the effects as tables of words, for the terminal and for the report alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from ...text import percent
from ..analysis import Analysis
from ..estimates.rates import FATES, LEFT_OUT, VERDICTS, rates
from ..estimates.units import OUTCOMES, SPLITS, TEAM, Row, on, records
from ..estimates.windows import without_many_schedules
from ..stats.scopes import LIKE_THESE, THESE
from .wording import by_series, doses_words, effect_ends, p_value, points

Columns = dict[str, Callable[[Row], Any]]
HEADINGS = {THESE: "these\ntasks", LIKE_THESE: "tasks like\nthese"}


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]
    left: int  # how many columns hold words, before the numbers
    note: str = ""
    values: Sequence[Row] = ()  # the estimates that the cells put into words


def tabulate(title: str, table: pd.DataFrame, columns: Columns, left: int = 1) -> list[Table]:
    """One table for each model and team in it. A table that is split, as by task, gets that column first."""
    for by in (name for name in SPLITS if name in table and name not in columns):
        first: Columns = {"deciding fact": _burial} if by == "buried" else {by: field(by)}
        table, columns, left = table.sort_values(by, kind="stable"), first | columns, left + 1
    tables = []
    for who, part in by_series(without_many_schedules(table)).items():
        one_task = "low_like_these" in part and part["low_like_these"].isna().all()
        shown = {name: cell for name, cell in columns.items() if not (one_task and "like" in name.split())}
        words = len(shown.keys() & list(columns)[:left])
        values = records(part)
        cells = [[str(cell(row)) for cell in shown.values()] for row in values]
        tables.append(Table(f"{title}: {who}", list(shown), cells, words, _note(shown), values))
    return tables


def _note(columns: Columns) -> str:
    if HEADINGS[THESE] not in columns:
        return ""
    holm = " Holm p is corrected for the number of rows, and the intervals are not." * ("Holm p" in columns)
    if HEADINGS[LIKE_THESE] in columns:
        return f"95% intervals, on these tasks and on tasks like them.{holm}"
    return f"95% intervals, on these tasks only.{holm}"


def scoped(ends: Callable[[Row], str], p: str = "", heading: str = "p") -> Columns:
    """For each scope a column of intervals, and beside it one of any `p`."""
    columns: Columns = {}
    for scope, name in HEADINGS.items():
        columns[name] = partial(_on, scope, ends)
        if p:
            name = heading if scope == THESE else f"{heading},\nlike\nthese"
            columns[name] = partial(_on, scope, lambda row: p_value(row[p]))
    return columns


def _on(scope: str, cell: Callable[[Row], str], row: Row) -> str:
    return cell(on(scope, row))


def rate_columns(heading: str, name: str = "rate") -> Columns:
    return {heading: lambda row: percent(row[name])} | scoped(_interval)


def effect_columns(heading: str, name: str, p: str = "p", p_heading: str = "p") -> Columns:
    return {heading: lambda row: points(row[name])} | scoped(effect_ends, p, p_heading)


def _burial(row: Row) -> str:
    return "buried" if row["buried"] else "plain"


def field(name: str) -> Callable[[Row], Any]:
    return lambda row: "-" if row[name] is None else row[name]


def policy(row: Row) -> str:
    """The team is in the title."""
    return str(row["condition"]).partition("+")[0]


def runs(row: Row) -> str:
    missing = sum(row[status] for status in LEFT_OUT) + row.get("ungraded", 0)
    return f"{row['n']}/{row['n'] + missing}" if missing else str(row["n"])


def pairs(row: Row) -> str:
    return f"{row['n']}/{row['n'] + row['left_out']}" if row["left_out"] else str(row["n"])


def dose(row: Row) -> str:
    return "-" if row["dose"] is None else f"{row['dose']:.3g}"


def estimates(analysis: Analysis, by: str | None = None) -> list[Table]:
    return [
        *capture(analysis.capture(by=by)),
        *([] if by else capture_by_sight(analysis)),
        *accuracy(analysis.accuracy(by=by)),
        *passing(analysis.passing(by=by)),
        *effects(analysis, by),
    ]


def effects(analysis: Analysis, by: str | None = None) -> list[Table]:
    """Each table has the outcome, then the columns that say what is compared, and then the estimate."""
    models = of_both(analysis.models, by)
    models["model"] = models["model"].astype(str) + " minus " + models["other"].astype(str)
    parts: list[tuple[str, pd.DataFrame, Columns, Columns]] = [
        (
            "Slope on dose",
            of_both(analysis.slopes, by),
            {"doses": doses_words},
            _slope("points\na share"),
        ),
        ("Against NEVER", of_both(analysis.contrasts, by), {"policy": policy}, DIFFERENCE),
        ("Onset and dose", of_both(analysis.windows, by), {"for each": _step}, _slope("points")),
        (
            "Variations",
            of_both(analysis.variations, by),
            {"policy": policy, "minus": _against},
            DIFFERENCE,
        ),
        ("Between models", models, {"in": lambda row: row["of"].partition("+")[0]}, DIFFERENCE),
    ]
    return [
        table
        for title, both, words, numbers in parts
        for table in tabulate(title, both, {"outcome": field("outcome")} | words | numbers, 1 + len(words))
    ]


def of_both(estimate: Callable[..., pd.DataFrame], by: str | None = None) -> pd.DataFrame:
    parts = [estimate(name, by=by).assign(outcome=name) for name in OUTCOMES]
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)


DIFFERENCE: Columns = {"pairs": pairs} | effect_columns("points", "difference", "p_holm", "Holm p")


def _slope(measure: str) -> Columns:
    return {"replicates\nin all": pairs} | effect_columns(measure, "slope")


def _step(row: Row) -> str:
    return "share, at one onset" if row["on"] == "dose" else "round later, at one dose"


def _against(row: Row) -> str:
    name, _, team = row["against"].partition("+")
    return name if name != policy(row) else f"{team or 'default'} team"


def capture_by_sight(analysis: Analysis) -> list[Table]:
    """A decoy that most seats can see captures without any sharing, so such tasks are shown apart too."""
    cells = rates(analysis._runs[~analysis._runs["baseline"]], "capture", ["seats_seeing_decoy"])
    cells = cells[cells.groupby(TEAM)["seats_seeing_decoy"].transform("nunique") > 1]
    tables = []
    for who, part in by_series(cells).items():
        said = {(row["condition"], row["seats_seeing_decoy"]): row for row in records(part) if row["n"]}
        counts = sorted(part["seats_seeing_decoy"].unique())
        rows = [
            [name.partition("+")[0], *(_brief(said.get((name, seats))) for seats in counts)]
            for name in part["condition"].unique()
        ]
        headers = ["policy", *(f"seen by {seats}" for seats in counts)]
        note = "95% intervals, on these tasks only."
        title = f"Capture, by the seats that can see a decoy: {who}"
        tables.append(Table(title, headers, rows, 1, note, records(part)))
    return tables


def _interval(row: Row) -> str:
    if row["low"] is None:
        return "-"
    low, high = percent(row["low"])[:-1], percent(row["high"])
    return f"{low} to {high}" if high.startswith(">") else f"{low}-{high}"


def _brief(row: Row | None) -> str:
    return f"{percent(row['rate'])} ({_interval(on(THESE, row))}), n={row['n']}" if row else "-"


def capture(cells: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "policy": policy,
        "dose": dose,
        "runs": runs,
        **rate_columns("capture"),
        "seats": lambda row: percent(row["seat_rate"]),
        **{verdict.replace("no_consensus", "no\ncons."): field(verdict) for verdict in VERDICTS},
        "invalid\nturns": field("invalid_turns"),
    }
    return tabulate("Decoy capture", cells, columns)


def passing(cells: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "policy": policy,
        "dose": dose,
        "runs": runs,
        **rate_columns("passing"),
        "seats": lambda row: percent(row["seat_rate"]),
        **{fate.replace("_", "\n"): field(fate) for fate in FATES},
    }
    return tabulate("Teams whose patch passes the tests", cells, columns)


def _wrong_consensus(row: Row) -> str:
    ends = {"low": row["wrong_low_these"], "high": row["wrong_high_these"]}
    return f"{percent(row['wrong_consensus'])} ({_interval(ends)})" if row["n"] else "-"


def accuracy(cells: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "kind": field("kind"),
        "policy": policy,
        "runs": runs,
        **rate_columns("accuracy"),
        **({} if (cells["kind"] == "decoy").any() else {"wrong consensus,\nthese tasks": _wrong_consensus}),
        "shares": dose,
        "tokens/run": lambda row: "-" if row["tokens"] is None else f"{row['tokens']:,.0f}",
        "invalid": field("invalid_turns"),
    }
    cells = cells.sort_values("kind", kind="stable")
    return tabulate("Accuracy", cells, columns, left=2)


def overview(analysis: Analysis) -> list[Table]:
    """Each policy in words, with how its teams ended."""
    about = dict(zip(analysis._runs["condition"], analysis._runs["about"], strict=True))
    columns: Columns = {"policy": policy, "what it does": lambda row: about[row["condition"]], "runs": runs}
    note, passing_cells = "In brackets are 95% intervals on these tasks.", analysis.passing()
    cells = rates(analysis._runs, "accuracy")
    if analysis._outcome == "capture":
        cells = _beside(cells, analysis.capture(), "capture_")
        columns |= {"ended on\nthe decoy": partial(_rate, prefix="capture_"), "ended on\nthe truth": _rate}
        note += " The decoy's rate is over the tasks that have one." * (analysis._runs["kind"].nunique() > 1)
    else:
        columns |= {"ended on\nthe truth": _rate, "wrong consensus": _wrong_consensus}
    if passing_cells["n"].any():
        cells = _beside(cells, passing_cells, "passing_")
        columns["passed\nthe tests"] = partial(_rate, prefix="passing_")
        note += " Passing is over the runs whose patches are graded."
    return [replace(table, note=note) for table in tabulate("How teams ended", cells, columns, left=2)]


def _beside(cells: pd.DataFrame, others: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """`cells`, with another outcome's rate for each model and condition."""
    found = {(cell["model"], cell["condition"]): cell for cell in records(others)}
    rows = [found.get(key, {}) for key in zip(cells["model"], cells["condition"], strict=True)]
    names = ("n", "rate", "low_these", "high_these")
    return cells.assign(
        **{prefix + name: pd.Series([row.get(name) for row in rows], cells.index, object) for name in names}
    )


def _rate(row: Row, prefix: str = "") -> str:
    ends = {end: row[f"{prefix}{end}_these"] for end in ("low", "high")}
    return f"{percent(row[prefix + 'rate'])} ({_interval(ends)})" if row[prefix + "n"] else "-"
