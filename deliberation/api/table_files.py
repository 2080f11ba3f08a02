"""The tables of `deliberate curve` as files for a paper: each as LaTeX, and its unrounded numbers as CSV."""

import re
from collections.abc import Sequence
from io import StringIO
from itertools import count
from pathlib import Path

from ..analysis import latex
from ..analysis.estimates import Analysis
from ..analysis.notes import notes_on_tables
from ..analysis.tables import Table, estimates, overview
from ..outcomes.file_formats import write_csv
from ..paths import replacing

ALL = "all.tex"
NAME_LENGTH = 100


def write_tables(analysis: Analysis, splits: Sequence[str], folder: Path) -> int:
    """Gives the number of tables. Other files in the folder are left as they are."""
    tables, notes = _named(analysis, splits), notes_on_tables(analysis)
    for name, table in tables.items():
        numbers = StringIO()
        write_csv(table.values[0], table.values, numbers)
        _write(folder / f"{name}.csv", numbers.getvalue())
        _write(folder / f"{name}.tex", latex.floats(table, name, notes))
    if tables:
        _write(folder / ALL, latex.document(tables))
    return len(tables)


def _named(analysis: Analysis, splits: Sequence[str]) -> dict[str, Table]:
    rule = f" {analysis.rule}" * (analysis.rule != "majority")
    parts = {"": overview(analysis) + estimates(analysis)}
    parts |= {f"by {split} ": estimates(analysis, split) for split in splits}
    named: dict[str, Table] = {}
    for split, tables in parts.items():
        for table in tables:
            stem = "-".join(re.findall("[a-z0-9]+", (split + table.title).lower()[:NAME_LENGTH] + rule))
            names = (stem + f"-{number}" * (number > 1) for number in count(1))
            named[next(name for name in names if name not in named)] = table
    return named


def _write(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
