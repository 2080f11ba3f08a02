"""One game's learning over time, and a sweep of vocabulary size and learning rate."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ..figures.drawing import STYLE
from .summary import READOUTS

BLUE, GREY = "#0072B2", "#555555"


def learning(history: pd.DataFrame) -> Figure:
    """The figure of one game's learning, from its seeds, each read after several numbers of episodes."""
    final = history[history["episodes"] == history["episodes"].max()]
    game = final.iloc[0]
    most = np.log2(min(game["vocab"], game["concepts"]))
    marks = {
        "expected_success": {"chance": game["chance"], "ceiling": game["ceiling"]},
        "entropy_bits": {"log₂ V": np.log2(game["vocab"])},
        "mutual_information_bits": {"ceiling": most},
    }
    seeds = f"Seed {game['seed']}."
    if len(final) > 1:
        seeds = f"Median of {len(final):,} seeds, with their middle 50% and 90% shaded."
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(7.4, 4.2 if len(final) > 1 else 2.6), layout="constrained")
        grid = figure.subplots(2 if len(final) > 1 else 1, 3, squeeze=False)
        for (readout, levels), (above, *below) in zip(marks.items(), grid.T, strict=True):
            bits = readout.endswith("_bits")
            top = max(1, *levels.values())
            _curve(above, history, readout, levels)
            title = f"{READOUTS[readout]} (bits)" if bits else READOUTS[readout]
            above.set(title=title, ylim=(-0.03 * top, 1.12 * top))
            if not bits:
                above.yaxis.set_major_formatter(PercentFormatter(1))
            for axes in below:
                axes.hist(final[readout].clip(0, top), np.linspace(-top / 80, top * 81 / 80, 42), color=BLUE)
                axes.set(xlabel=f"Final {READOUTS[readout].lower()}", ylabel="Seeds")
                axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
                if not bits:
                    axes.xaxis.set_major_formatter(PercentFormatter(1))
        setting = f"{game['concepts']} concepts, vocabulary {game['vocab']}, learning rate {game['lr']:g}."
        _caption(figure, f"{setting} {seeds}")
    return figure


def sweep(finals: pd.DataFrame) -> Figure:
    """The heat maps of a sweep, from the final rows of games that differ in vocabulary and learning rate."""
    panels = {
        "a  Expected success (%)": (finals["expected_success"], "Blues"),
        "b  Seeds at the ceiling (%)": (finals["outcome"].isin(["perfect", "capped"]), "Greens"),
        "c  Seeds stuck pooling (%)": (finals["outcome"] == "pooling", "Oranges"),
    }
    rows, columns = finals["vocab"].nunique(), finals["lr"].nunique()
    game, ceilings = finals.iloc[0], finals.groupby("vocab")["ceiling"].first()
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(max(7.4, 1.2 + 0.9 * columns), 1.1 + 0.3 * rows), layout="constrained")
        grid = figure.subplots(1, 3, sharey=True)
        for axes, (title, (values, colours)) in zip(grid, panels.items(), strict=True):
            _heat_map(axes, values.groupby([finals["vocab"], finals["lr"]]).mean().unstack(), colours)
            axes.set(title=title, xlabel="Learning rate")
        grid[0].set_yticks(range(rows), [f"{vocab} ({ceiling:.0%})" for vocab, ceiling in ceilings.items()])
        grid[0].set_ylabel("Vocabulary (ceiling)" if rows > 2 else "Vocabulary\n(ceiling)")
        _caption(
            figure,
            f"{game['concepts']} concepts, so chance is {game['chance']:.0%}. After {game['episodes']:,} "
            f"episodes. Seeds in each cell: {finals['seed'].nunique():,}.",
        )
    return figure


def _curve(axes: Axes, history: pd.DataFrame, readout: str, levels: dict[str, float]) -> None:
    spread = history.groupby("episodes")[readout].quantile(np.array([0.05, 0.25, 0.5, 0.75, 0.95])).unstack()
    for low, high in ((0.05, 0.95), (0.25, 0.75)):
        axes.fill_between(spread.index, spread[low], spread[high], color=BLUE, alpha=0.18, linewidth=0)
    axes.plot(spread[0.5], color=BLUE, linewidth=1.4, marker="o" if len(spread) == 1 else "")
    for level in set(levels.values()):
        name = " = ".join(name for name in levels if levels[name] == level)
        axes.axhline(level, color=GREY, linestyle=":", linewidth=0.8)
        axes.text(1, level, name, transform=axes.get_yaxis_transform(), ha="right", va="bottom", color=GREY)
    axes.set(xlabel="Episodes", xlim=(0, max(1, spread.index.max())))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _heat_map(axes: Axes, cells: pd.DataFrame, colours: str) -> None:
    axes.imshow(cells, cmap=colours, vmin=0, vmax=1, origin="lower", aspect="auto")
    for (row, column), share in np.ndenumerate(cells.to_numpy()):
        ink = "white" if share > 0.65 else "black"
        axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=ink, size=7)
    rates = [f"{lr:g}" for lr in cells.columns]
    axes.set_xticks(range(len(rates)), rates, size=7, rotation=45 if max(map(len, rates)) > 4 else 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _caption(figure: Figure, caption: str) -> None:
    figure.supxlabel(caption, x=0.01, ha="left", fontsize=7, color="#444444")
