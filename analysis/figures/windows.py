"""The heat map of onset against dose."""

import textwrap
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...text import percent
from ..estimates.estimates import Estimates
from ..estimates.units import OUTCOMES, on, records
from ..estimates.windows import grid
from ..stats.intervals import THESE
from ..words.phrases import by_series, effect_words
from .drawing import STYLE, add_caption

COLOURS = {"capture": "Oranges", "accuracy": "Blues", "passing": "Greens"}
TITLES = {"capture": "Decoy capture", "accuracy": "Accuracy", "passing": "Passing"}
SLOPES = {"dose": "Each share", "onset": "Each round later"}


def draw_windows(estimates: Estimates, notes: Sequence[str]) -> Figure | None:
    """Heat maps in a row for each model and team with more than one window, and a column for each outcome."""
    slopes = {outcome: by_series(estimates.windows(outcome)) for outcome in OUTCOMES}
    series = list(dict.fromkeys(name for parts in slopes.values() for name in parts))
    outcomes = [outcome for outcome in OUTCOMES if slopes[outcome]]
    if not series:
        return None
    cells = {outcome: by_series(grid(estimates.runs, outcome)) for outcome in outcomes}
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(3.7 * max(2, len(outcomes)), 0.3 + 3.3 * len(series)), layout="constrained")
        panels = figure.subplots(len(series), len(outcomes), squeeze=False)
        for name, row in zip(series, panels, strict=True):
            for outcome, axes in zip(outcomes, row, strict=True):
                if name in slopes[outcome]:
                    axes.set_title(textwrap.fill(f"{TITLES[outcome]}: {name}", 48))
                    _panel(axes, cells[outcome][name], slopes[outcome][name], COLOURS[outcome])
                else:
                    axes.set_axis_off()
    add_caption(figure, notes)
    return figure


def _panel(axes: Axes, cells: pd.DataFrame, slopes: pd.DataFrame, colours: str) -> None:
    """Draws one heat map, with its slopes under it. NEVER has no onset, so it fills the column of dose 0."""
    onsets, doses = int(cells["start"].max()), int(cells["length"].max())
    rates = np.full((onsets, doses + 1), np.nan)
    size = min(8, 48 / (doses + 1))
    for cell in records(cells[cells["n"] > 0]):
        rates[cell["start"] - 1 if cell["start"] else slice(None), cell["length"]] = cell["rate"]
        place = cell["length"], cell["start"] or (onsets + 1) / 2
        words = f"{percent(cell['rate'])}\nn={cell['n']}"
        if not cell["start"]:
            words = f"NEVER\n{words}"
        ink = "white" if cell["rate"] > 0.6 else "black"
        axes.text(*place, words, ha="center", va="center", size=size - 1.5, color=ink, in_layout=False)
    edges = np.arange(doses + 2) - 0.5, np.arange(onsets + 1) + 0.5
    mesh = axes.pcolormesh(*edges, rates, cmap=colours, vmin=0, vmax=1)
    bar = axes.figure.colorbar(mesh, ax=axes, format=PercentFormatter(1), fraction=0.04, pad=0.02)
    bar.ax.tick_params(labelsize=6)
    lines = [
        f"{SLOPES[row['on']]}, in points: {effect_words(on(THESE, row), 'slope')}" for row in records(slopes)
    ]
    axes.set(xticks=range(doses + 1), yticks=range(1, onsets + 1), ylim=(onsets + 0.5, 0.5))
    axes.set(
        xlabel="\n".join(["Dose (shares in a run)", "", *lines]), ylabel="Onset (first share after round)"
    )
