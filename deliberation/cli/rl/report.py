"""`deliberate rl report`."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError
from . import options

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ...analysis.foraging.tables import Table

FIGURES = ("learning", "outcomes", "gate", "timing")


def report(path: options.Folder) -> None:
    """Remake a study's report and figures from its tables.

    It needs no checkpoints, and trains nothing.
    """
    from ...rl.foraging import folder

    folder.read_manifest(path)  # before the lock, which would make a mistyped folder
    with folder.sole_writer(path):
        publish(path, "outcomes", "contrasts", "gate", "timing", "claims")


def digest(path: Path) -> tuple[dict[str, "Table"], list[str], dict[str, "Figure"]]:
    """A study's tables, the notes that go with them, and its figures."""
    from ...analysis.foraging import figures, tables
    from ...analysis.foraging.claims import claims
    from ...analysis.foraging.results import Results
    from ...rl.foraging.folder import read_manifest
    from ...rl.foraging.tables import read_table

    episodes, training, timing = (read_table(path, name) for name in ("episodes", "training", "timing"))
    if episodes is None or training is None:
        raise InputError(f"{path} lacks episodes.csv or training.csv. Finish its training first.")
    results = Results(episodes, training, timing)
    makers = tables.outcomes, tables.contrasts, tables.gate, tables.timing, claims
    sections = {make.__name__: section for make in makers if (section := make(results)).rows}
    notes = [tables.METHOD]
    if overrides := read_manifest(path).overrides:
        notes.append(f"These settings override the presets: {', '.join(overrides)}. See study.json.")
    drawn = [name for name in FIGURES if name == "learning" or name in sections]
    return sections, notes, {name: getattr(figures, name)(results) for name in drawn}


def publish(path: Path, *shown: str) -> None:
    """Write `report.md` and the figures, and print the tables named in `shown`."""
    from ...rl.foraging.folder import write
    from ..terminal import console, say, table

    sections, notes, figures = digest(path)
    page = ["# Foraging study", *notes, *(section.markdown() for section in sections.values())]
    for name in FIGURES:
        picture = path / f"{name}.png"
        if name in figures:
            figures[name].savefig(picture)
            page.append(f"![{name}]({picture.name})")
        else:
            picture.unlink(missing_ok=True)
    write(path / "report.md", ("\n\n".join(page) + "\n").encode())

    for section in (sections[name] for name in shown if name in sections):
        say(section.title, "bold")
        headers, *rows = (row[: section.brief] for row in (section.headers, *section.rows))
        console().print(table(headers, rows, section.left))
        say()
    say("\n".join(notes))
    say(f"Wrote {path / 'report.md'}, with every measure and the figures.")
