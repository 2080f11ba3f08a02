"""What the figures have in common."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # left unset, it is found by measuring the axes again at every step of the layout
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollar signs is a name
    "pdf.fonttype": 42,
    "svg.hashsalt": "deliberation",
    "savefig.dpi": 200,
}
CANVASES = {"png": FigureCanvasAgg, "svg": FigureCanvasSVG}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
SERIES = ("#222222", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
CAPTION_CHARACTERS, CAPTION_LINE = 18, 0.12  # in an inch, and inches
LONG_LABEL = 26  # characters. A gate with its settings has up to twice as many, and would squeeze the panels


def dodge(number: int, of: int) -> float:
    """A small shift along x, so that the intervals of several series do not hide each other."""
    return (number - (of - 1) / 2) * min(0.1, 0.4 / of)


def folded(label: str) -> str:
    """The label, on two lines if it is long, broken after the comma or colon that is nearest its middle."""
    breaks = [found.end() for found in re.finditer("[,:]", label)]
    if len(label) <= LONG_LABEL or not breaks:
        return label
    at = min(breaks, key=lambda place: abs(2 * place - len(label)))
    return f"{label[:at]}\n{label[at:].lstrip()}"


def label_rows(axes: Axes, places: Sequence[float], labels: Sequence[str]) -> None:
    axes.set_yticks(places, list(map(folded, labels)), fontsize=7)
    for label in axes.get_yticklabels():
        if "\n" in label.get_text():
            label.set(fontsize=6, linespacing=1)


def save(figure: Figure, target: Path | IO[Any], kind: str) -> None:
    """Writes the figure with no date in the file, so that the same data gives the same bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with mpl.rc_context(STYLE), _laid_out(figure, kind):
        figure.savefig(target, format=kind, metadata=undated)


@contextmanager
def _laid_out(figure: Figure, kind: str) -> Iterator[None]:
    """The layout is made here and then held. `savefig` would draw the whole figure once more to make it."""
    engine, canvas, dpi = figure.get_layout_engine(), figure.canvas, figure.dpi
    if engine is None or kind not in CANVASES:
        yield
        return
    try:
        CANVASES[kind](figure)  # which measures text as the file will hold it
        figure.dpi = STYLE["savefig.dpi"]
        engine.execute(figure)
        figure.set_layout_engine(None)
        figure.dpi = dpi
        yield
    finally:
        figure.set_layout_engine(engine)
        figure.set_canvas(canvas)


def add_caption(figure: Figure, notes: Sequence[str]) -> None:
    """Puts the notes under the panels, so that a figure saved alone says what it shows. The figure grows."""
    lines = textwrap.wrap(" ".join(notes), int(figure.get_figwidth() * CAPTION_CHARACTERS))
    earlier = len(figure.get_supxlabel().splitlines())
    figure.set_figheight(figure.get_figheight() + CAPTION_LINE * (len(lines) - earlier))
    with mpl.rc_context(STYLE):
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=7, color="#444444")
