"""The curve and the effects as tables of words, for the terminal and for the report alike."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .estimates import Analysis
from .rates import VERDICTS, rates
from .rules import RULES
from .units import OUTCOMES, TEAM, Row, groups, records
from .windows import is_window
from .wording import (
    SIMULATED,
    caveats,
    doses_words,
    effect_words,
    gaps,
    p_value,
    percent,
    rate_words,
    team_words,
)

Columns = dict[str, Callable[[Row], Any]]


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]
    left: int  # how many columns hold words, before the numbers
    note: str = ""


def tabulate(title: str, table: pd.DataFrame, columns: Columns, left: int = 1) -> list[Table]:
    """One table for each model and team in it. A table that is split by task gets that column first."""
    if "task" in table and "task" not in columns:
        table, columns, left = (
            table.sort_values("task", kind="stable"),
            {"task": field("task")} | columns,
            left + 1,
        )
    keys = [name for name in ("model", "team", "simulated") if name in table]
    return [
        Table(
            f"{title}: {team_words(key)}", list(columns), _cells(records(part), columns), left, _scope(part)
        )
        for key, part in groups(table, keys)
    ]


def _scope(table: pd.DataFrame) -> str:
    units = set(table["unit"]) if "unit" in table and "task" not in table else set()
    if "replicate" not in units:
        return ""
    return "For these tasks only." if len(units) == 1 else "A row on under six tasks holds for those only."


def _cells(rows: Iterable[Row], columns: Columns) -> list[list[str]]:
    return [[str(cell(row)) for cell in columns.values()] for row in rows]


def field(name: str) -> Callable[[Row], Any]:
    return lambda row: "-" if row[name] is None else row[name]


def policy(row: Row) -> str:
    """The team is in the title."""
    return str(row["condition"]).partition("+")[0]


def runs(row: Row) -> str:
    missing = row["unfinished"] + row["failed"]
    return f"{row['n']}/{row['n'] + missing}" if missing else str(row["n"])


def pairs(row: Row) -> str:
    return f"{row['n']}/{row['n'] + row['left_out']}" if row["left_out"] else str(row["n"])


def dose(row: Row) -> str:
    return "-" if row["dose"] is None else f"{row['dose']:.3g}"


def estimates(analysis: Analysis, by_task: bool) -> list[Table]:
    return [
        *capture(analysis.capture(by_task=by_task)),
        *([] if by_task else capture_by_sight(analysis)),
        *accuracy(analysis.accuracy(by_task=by_task)),
        *effects(analysis, by_task),
    ]


def effects(analysis: Analysis, by_task: bool) -> list[Table]:
    def of_both(estimate: Callable[..., pd.DataFrame]) -> pd.DataFrame:
        parts = [estimate(name, by_task=by_task).assign(outcome=name) for name in OUTCOMES]
        return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)

    return (
        slopes(of_both(analysis.slopes))
        + contrasts(of_both(analysis.contrasts))
        + windows(of_both(analysis.windows))
        + variations(of_both(analysis.variations))
        + models(of_both(analysis.models))
    )


def notes_on(analysis: Analysis) -> list[str]:
    """The curve's caption."""
    runs = analysis._runs
    return caveats(analysis.capture()) + gaps(runs[runs["kind"] == "decoy"]) + _rule(analysis)


def notes_on_windows(analysis: Analysis) -> list[str]:
    """The heat map's caption."""
    runs = analysis._runs[is_window(analysis._runs)]
    method = "Slopes are taken within a replicate, with 95% intervals"
    units = {unit for outcome in OUTCOMES for unit in analysis.windows(outcome)["unit"]}
    scope = ", for these tasks only." if "replicate" in units else "."
    return [SIMULATED] * bool(runs["simulated"].any()) + [method + scope] + gaps(runs) + _rule(analysis)


def _rule(analysis: Analysis) -> list[str]:
    return [f"Teams decide by {RULES[analysis.rule]}."] * (analysis.rule != "majority")


def capture_by_sight(analysis: Analysis) -> list[Table]:
    """A decoy that most seats can see captures without any sharing, so such tasks are shown apart too."""
    cells = rates(analysis._runs[~analysis._runs["baseline"]], "capture", ["seats_seeing_decoy"])
    cells = cells[cells.groupby(TEAM)["seats_seeing_decoy"].transform("nunique") > 1]
    tables = []
    for key, part in groups(cells, [*TEAM, "simulated"]):
        said = {(row["condition"], row["seats_seeing_decoy"]): row for row in records(part) if row["n"]}
        counts = sorted(part["seats_seeing_decoy"].unique())
        rows = [
            [policy({"condition": name})]
            + [
                f"{_brief(row)}, n={row['n']}" if (row := said.get((name, seats))) else "-"
                for seats in counts
            ]
            for name in part["condition"].unique()
        ]
        title = f"Capture, by the seats that can see a decoy: {team_words(key)}"
        tables.append(
            Table(title, ["policy", *(f"seen by {seats}" for seats in counts)], rows, 1, _scope(part))
        )
    return tables


def _interval(row: Row) -> str:
    return f"{percent(row['low'])[:-1]}-{percent(row['high'])}" if row["n"] else "-"


def _brief(row: Row) -> str:
    return f"{percent(row['rate'])} ({_interval(row)})"


def capture(cells: pd.DataFrame, title: str = "Decoy capture") -> list[Table]:
    columns: Columns = {
        "policy": policy,
        "dose": dose,
        "runs": runs,
        "capture": lambda row: percent(row["rate"]),
        "95% CI": _interval,
        "seats": lambda row: percent(row["seat_rate"]),
        **{verdict.replace("no_consensus", "no\ncons."): field(verdict) for verdict in VERDICTS},
        "invalid\nturns": field("invalid_turns"),
    }
    return tabulate(title, cells, columns, left=1)


def accuracy(cells: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "kind": field("kind"),
        "policy": policy,
        "runs": runs,
        "accuracy (95% CI)": rate_words,
        "shares": dose,
        "tokens/run": lambda row: "-" if row["tokens"] is None else f"{row['tokens']:,.0f}",
        "invalid": field("invalid_turns"),
    }
    cells = cells.sort_values("kind", kind="stable")
    return tabulate("Accuracy", cells, columns, left=2)


def contrasts(both: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "outcome": field("outcome"),
        "policy": policy,
        "pairs": pairs,
        "points (95% CI)": lambda row: effect_words(row, "difference"),
        "Holm p": lambda row: p_value(row["p_holm"]),
    }
    return tabulate("Against NEVER", both, columns, left=2)


def slopes(both: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "outcome": field("outcome"),
        "doses": doses_words,
        "replicates": pairs,
        "points a share (95% CI)": lambda row: effect_words(row, "slope"),
        "p": lambda row: p_value(row["p"]),
    }
    return tabulate("Slope on dose", both, columns, left=2)


def windows(both: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "outcome": field("outcome"),
        "for each": lambda row: "share, at one onset" if row["on"] == "dose" else "round later, at one dose",
        "replicates": pairs,
        "points (95% CI)": lambda row: effect_words(row, "slope"),
        "p": lambda row: p_value(row["p"]),
    }
    return tabulate("Onset and dose", both, columns, left=2)


def variations(both: pd.DataFrame) -> list[Table]:
    def against(row: Row) -> str:
        name, _, team = row["against"].partition("+")
        return name if name != policy(row) else f"{team or 'default'} team"

    columns: Columns = {
        "outcome": field("outcome"),
        "policy": policy,
        "minus": against,
        "pairs": pairs,
        "points (95% CI)": lambda row: effect_words(row, "difference"),
        "Holm p": lambda row: p_value(row["p_holm"]),
    }
    return tabulate("Variations", both, columns, left=3)


def models(both: pd.DataFrame) -> list[Table]:
    both["model"] = both["model"].astype(str) + " minus " + both["other"].astype(str)
    columns: Columns = {
        "outcome": field("outcome"),
        "in": lambda row: row["of"].partition("+")[0],
        "pairs": pairs,
        "points (95% CI)": lambda row: effect_words(row, "difference"),
        "Holm p": lambda row: p_value(row["p_holm"]),
    }
    return tabulate("Between models", both, columns, left=2)
