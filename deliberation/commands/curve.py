"""What `deliberate curve` writes: the JSON document, the figures, and the tables as LaTeX and CSV."""

import re
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import count
from pathlib import Path

import pandas as pd

from ..analysis.analysis import Analysis
from ..analysis.estimates.rates import VERDICTS
from ..analysis.estimates.units import Row, records
from ..analysis.figures.curve import draw_curve
from ..analysis.figures.drawing import save
from ..analysis.figures.windows import draw_windows
from ..analysis.words import latex
from ..analysis.words.captions import notes_on, notes_on_passing, notes_on_tables, notes_on_windows
from ..analysis.words.tables import Table, estimates, of_both, overview
from ..outcomes.experiment import write_csv
from ..paths import replacing


def document(analysis: Analysis, splits: Sequence[str]) -> Row:
    estimates = _estimates(analysis, None) | {f"by_{by}": _estimates(analysis, by) for by in splits}
    conclusions = {"choice": records(analysis.choice()), "claims": records(analysis.claims())}
    conclusions["stopping"] = analysis._stopping
    return estimates | {"rule": analysis.rule} | conclusions | {"notes": analysis.notes}


def draw(analysis: Analysis, path: Path) -> Iterator[Path]:
    """The curve, and beside it any heat map of windows or curve of passing. Gives each file once written."""
    cells, passing = analysis._curve, analysis.passing()
    figures = {
        path: draw_curve(cells, notes_on(analysis)) if cells["n"].any() else None,
        path.with_stem(f"{path.stem}-windows"): draw_windows(analysis, notes_on_windows(analysis)),
    }
    if passing["n"].any():
        figures[path.with_stem(f"{path.stem}-passing")] = draw_curve(passing, notes_on_passing(analysis))
    for place, figure in figures.items():
        if figure:
            with replacing(place) as draft:
                save(figure, draft, path.suffix[1:].lower())
            yield place


def _estimates(analysis: Analysis, by: str | None) -> Row:
    effects = analysis.contrasts, analysis.models, analysis.windows, analysis.variations
    return {
        "cells": _nested(analysis.capture(by=by)),
        "slopes": records(analysis.slopes(by=by)),
        "accuracy": _nested(analysis.accuracy(by=by)),
        "accuracy_slopes": records(analysis.slopes("accuracy", by=by)),
        "passing": records(analysis.passing(by=by)),
        "passing_slopes": records(analysis.slopes("passing", by=by)),
    } | {effect.__name__: records(of_both(effect, by)) for effect in effects}


def _nested(cells: pd.DataFrame) -> list[Row]:
    verdicts, rest = records(cells[list(VERDICTS)]), records(cells.drop(columns=list(VERDICTS)))
    return [cell | {"verdicts": counts} for cell, counts in zip(rest, verdicts, strict=True)]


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
