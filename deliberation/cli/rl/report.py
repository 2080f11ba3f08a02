"""`deliberate rl report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from . import options

if TYPE_CHECKING:
    from ...commands.rl.foraging_report import Report


def report(path: options.Folder) -> None:
    """Remake a study's report and figures from its tables.

    It needs no checkpoints, and trains nothing.
    """
    from ...commands.rl import foraging

    show(foraging.report(path), path, "outcomes", "contrasts", "gate", "timing", "controls", "claims")


def show(report: "Report", path: Path, *names: str) -> None:
    from ..terminal import console, say, table

    for section in (report.sections[name] for name in names if name in report.sections):
        say(section.title, "bold")
        headers, *rows = (row[: section.brief] for row in (section.headers, *section.rows))
        console().print(table(headers, rows, section.left))
        say()
    say("\n".join(report.notes))
    say(f"Wrote {path / 'report.md'}, with every measure and the figures.")


def above_bar(line: str) -> None:
    """A live bar captures standard error and makes room. `note` goes around that, onto the bar's line."""
    print(line, file=sys.stderr)
