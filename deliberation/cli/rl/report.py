"""`deliberate rl report`."""

from pathlib import Path

from ...errors import InputError
from . import options


def report(path: options.Folder) -> None:
    """Remake a study's report and figures from its tables.

    It needs no checkpoints, and trains nothing.
    """
    from ...rl.foraging import folder

    folder.read_manifest(path)  # before the lock, which would make a mistyped folder
    with folder.sole_writer(path):
        publish(path, "outcomes", "contrasts", "gate", "timing", "claims")


def publish(path: Path, *shown: str) -> None:
    """Write `report.md` and the figures, and print the tables named in `shown`."""
    from ...analysis.foraging import figures, tables
    from ...analysis.foraging.claims import claims
    from ...analysis.foraging.results import Results
    from ...rl.foraging.folder import read_manifest, write
    from ...rl.foraging.tables import read_table
    from ..terminal import console, say, table

    episodes, training, timing = (read_table(path, name) for name in ("episodes", "training", "timing"))
    if episodes is None or training is None:
        raise InputError(f"{path} lacks episodes.csv or training.csv. Finish its training first.")
    results = Results(episodes, training, timing)
    makers = tables.outcomes, tables.contrasts, tables.gate, tables.timing, claims
    sections = {make.__name__: section for make in makers if (section := make(results)).rows}

    notes = [tables.METHOD]
    if overrides := read_manifest(path).overrides:
        notes.append(f"These settings override the presets: {', '.join(overrides)}. See study.json.")
    page = ["# Foraging study", *notes, *(section.markdown() for section in sections.values())]
    for draw in (figures.learning, figures.outcomes, figures.gate, figures.timing):
        picture = path / f"{draw.__name__}.png"
        if draw is figures.learning or draw.__name__ in sections:
            draw(results).savefig(picture)
            page.append(f"![{picture.stem}]({picture.name})")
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
