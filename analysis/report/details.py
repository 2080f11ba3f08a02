"""The tables that only the report shows."""

from collections import defaultdict
from functools import partial

import pandas as pd

from ...text import percent
from ..analysis import Analysis
from ..estimates.rates import rates
from ..estimates.seats import TARGETS
from ..estimates.units import Row, on, records
from ..stats.scopes import THESE
from ..words.tables import Columns, Table, effect_columns, field, policy, rate_columns, tabulate
from ..words.wording import RULES, SCOPE_WORDS, effect_words, rate_words, team_words, verdict_words


def savings(table: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "kind": field("kind"),
        "policy": policy,
        "accuracy,\non these tasks": field("conclusion_these"),
        "on tasks\nlike these": field("conclusion_like_these"),
        "pairs": field("n"),
        **effect_columns("points", "difference", p=""),
        "shares saved": lambda row: percent(row["shares_saved"]),
        "tokens saved": lambda row: percent(row["tokens_saved"]),
    }
    return tabulate("Against ALWAYS", table, columns, left=4)


def rounds(table: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "policy": policy,
        "round": field("round"),
        "runs": field("n"),
        **rate_columns("capture"),
    }
    return tabulate("Capture by round", table, columns)


def flips(table: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "toward": field("toward"),
        "chances": field("chances"),
        "replicates\nin all": field("n"),
        "after a share": lambda row: percent(row["shared"]),
        "in silence": lambda row: percent(row["silent"]),
        **effect_columns("excess, points", "excess"),
    }
    return tabulate("Flips", table, columns)


def shares_needed(table: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "to": field("move"),
        "shares": field("shares"),
        "seats": field("seats"),
        **rate_columns("have moved", "moved"),
        "in silence": lambda row: percent(row["silent"]),
    }
    return tabulate("Shares needed", table, columns)


def calibration(table: pd.DataFrame) -> list[Table]:
    columns: Columns = {
        "seat": field("phase"),
        "confidence": field("band"),
        "turns": field("turns"),
        "mean confidence": lambda row: percent(row["confidence"]),
        **rate_columns("right", "right"),
    }
    return tabulate("Calibration", table, columns, left=2)


def lure(table: pd.DataFrame) -> list[Table]:
    def named(target: str, row: Row) -> str:
        words = rate_words(row, f"{target}_rate", f"{target}_low", f"{target}_high")
        seats = row[f"{target}_seats"]
        return f"{row[f'{target}_named']:.10g}/{seats}, {words}" if seats else "-"

    columns: Columns = {"task": field("task"), "kind": field("kind"), "flag": field("flag")}
    columns |= {f"sees the {target}, and names it": partial(named, target) for target in TARGETS}
    return tabulate("Before any share", table.sort_values(["kind", "task"]), columns, left=3)


def claims(table: pd.DataFrame) -> list[Table]:
    columns: Columns = {"the paper says": field("claim")}
    columns |= {words: partial(verdict_words, scope=scope) for scope, words in SCOPE_WORDS.items()}
    columns |= {"read as": field("reading")}
    return tabulate("Claims", table, columns, left=4)


def rules(analyses: dict[str, Analysis]) -> list[Table]:
    """The same runs under each way to decide, with the policy that each would choose."""
    parts: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for rule, analysis in analyses.items():
        for row in records(rates(analysis._runs, "accuracy")):
            parts[team_words(row)][f"accuracy under {policy(row)}"][rule] = rate_words(on(THESE, row))
        for row in records(analysis.slopes()):
            parts[team_words(row)]["capture, points a share"][rule] = effect_words(on(THESE, row), "slope")
        for row in records(analysis.choice()):
            parts[team_words(row)]["policy to use"][rule] = row["use"] or "cannot tell yet"
    headers = ["", *(RULES[rule] for rule in analyses)]
    return [
        Table(
            f"By rule, on these tasks: {who}",
            headers,
            [[name, *cells.values()] for name, cells in lines.items()],
            1,
        )
        for who, lines in parts.items()
    ]
