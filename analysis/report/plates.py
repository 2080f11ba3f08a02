"""A figure as the page holds it: an image for a wide screen, and one with its panels stacked for a phone.

They are images so that nothing in them, such as a model's name, can act on the page.
"""

import base64
import io
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure

from ..figures.drawing import STYLE, add_caption, save

PIXELS = 125  # an inch, at most
NARROW = 4.2  # inches


class Point(NamedTuple):
    """A link at `x` and `y` in the data of a figure's first panel."""

    x: float
    y: float
    label: str
    address: str
    place: str = ""  # as CSS


class Plate(NamedTuple):
    name: str  # of the file that it is saved as
    width: int
    wide: str
    narrow: str | None
    points: list[Point]


def plate(name: str, figure: Figure | None, points: Sequence[Point] = ()) -> Plate | None:
    """The figure as images, with links at `points`. The figure is rearranged, and is of no further use."""
    if figure is None:
        return None
    width, wide, narrow = int(figure.get_figwidth() * PIXELS), _image(figure), None
    places = [_place(figure, point, "") for point in points]
    if figure.get_figwidth() > NARROW:
        _stack(figure)
        narrow = _image(figure)
    placed = [
        point._replace(place=place + _place(figure, point, "narrow-"))
        for point, place in zip(points, places, strict=True)
    ]
    return Plate(name, width, wide, narrow, placed)


def _image(figure: Figure) -> str:
    buffer = io.StringIO()
    save(figure, buffer, "svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue().encode()).decode()}"


def _place(figure: Figure, point: Point, prefix: str) -> str:
    """Where the point was when the figure was last drawn."""
    x, y = (figure.axes[0].transData + figure.transFigure.inverted()).transform((point.x, point.y))
    return f"--{prefix}x: {x:.2%}; --{prefix}y: {1 - y:.2%}; "


def _stack(figure: Figure) -> None:
    panels = [axes for axes in figure.axes if axes.get_subplotspec()]  # a colour bar follows its panel
    rows = getattr(panels[0].get_gridspec(), "nrows", 1)
    caption = figure.get_supxlabel().splitlines()
    height = (figure.get_figheight() - 0.5) / rows * len(panels) + 0.5
    figure.set_size_inches(NARROW, height)
    grid = figure.add_gridspec(len(panels), 1)
    for number, axes in enumerate(panels):
        axes.set_subplotspec(grid[number])
    if caption:
        add_caption(figure, caption)
    if title := figure.get_suptitle():
        figure.suptitle("\n".join(textwrap.fill(line, 58) for line in title.splitlines()), fontsize=9)
    with mpl.rc_context(STYLE):
        for legend in figure.legends[:]:
            labels = [text.get_text() for text in legend.get_texts()]
            handles = [handle for handle in legend.legend_handles if handle is not None]
            figure.legend(handles, labels, loc="outside lower center", ncols=2)
            legend.remove()
