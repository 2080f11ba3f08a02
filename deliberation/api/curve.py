"""What `deliberate curve` gives besides its tables: the JSON document and the figures."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ..analysis.curve_figure import draw_curve
from ..analysis.drawing import save
from ..analysis.estimates import Analysis
from ..analysis.notes import notes_on, notes_on_passing, notes_on_windows
from ..analysis.rates import VERDICTS
from ..analysis.tables import of_both
from ..analysis.units import Row, records
from ..analysis.windows_figure import draw_windows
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
