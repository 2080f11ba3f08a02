"""Writing to the terminal. Results go to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..text import one_line, visible

PIPE_WIDTH = 160
GAP = 3  # characters between two columns, at most


def console(stderr: bool = False) -> Console:
    """A console that reads no markup. In a pipe it is wide, so that a table's row stays on one line."""
    piped = not (sys.stderr if stderr else sys.stdout).isatty() and "COLUMNS" not in os.environ
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=PIPE_WIDTH if piped else None
    )


def text(content: object, style: str = "") -> Text:
    return Text(visible(str(content)), style)


def say(line: str = "", style: str = "") -> None:
    """Print a result. It is never wrapped, so that a command in it can be copied."""
    console().print(text(line, style), soft_wrap=True)


def note(line: str) -> None:
    """A live progress bar captures what is printed in this way, and makes room for it."""
    print(one_line(line), file=sys.stderr)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> Table:
    """A table whose first `left` columns are words and the rest numbers. Nothing in it is cut short."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        result.add_column(text(header), justify="left" if index < left else "right", overflow="fold")
    cells = [list(map(text, row)) for row in rows]
    for row in cells:
        result.add_row(*row)
    screen = console()
    columns = zip_longest(map(text, headers), *cells, fillvalue=Text())
    if sum(max(cell.cell_len for cell in column) + GAP for column in columns) <= screen.width:
        return result  # it surely fits, and measuring it takes half as long as printing it
    if screen.measure(result, options=screen.options.update_width(10_000)).maximum > screen.width:
        result.padding = (0, 0)
    return result
