"""A foraging study's report and figures, made from its tables alone."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from ...errors import InputError
from ...rl.foraging.study.folder import read_manifest, write
from ...rl.foraging.study.tables import read_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ...analysis.foraging.words import Synopsis
    from ...analysis.words.tables import Table

FIGURES = ("learning", "outcomes", "gate", "timing")
PAGE, HEADING = "report.md", "# Foraging study\n\nBrackets are"
SOFTWARE = "deliberation"  # in a figure's metadata, which tells it from a user's file of the same name


@dataclass(frozen=True)
class Report:
    sections: dict[str, "Table"]
    notes: list[str]
    figures: dict[str, "Figure"]
    synopsis: "Synopsis"


def summarise(path: Path) -> Report:
    from ...analysis.foraging import figures, words
    from ...analysis.foraging.claims import MORE_SEEDS, claims, controls
    from ...analysis.foraging.results import Results

    episodes, training, timing = (read_table(path, name) for name in ("episodes", "training", "timing"))
    if episodes is None or training is None:
        raise InputError(f"{path} lacks episodes.csv or training.csv. Finish its training first.")
    results = Results(episodes, training, timing)
    makers = claims, controls, words.outcomes, words.contrasts, words.gate, words.timing
    sections = {make.__name__: section for make in makers if (section := make(results)).rows}
    notes = [words.METHOD]
    if any("needs about" in cell for section in sections.values() for row in section.rows for cell in row):
        notes.append(MORE_SEEDS)
    if overrides := read_manifest(path).overrides:
        notes.append(f"These settings override the presets: {', '.join(overrides)}. See study.json.")
    drawn = [name for name in FIGURES if name == "learning" or name in sections]
    pictures = {name: getattr(figures, name)(results) for name in drawn}
    found = words.synopsis(results, sections.get("claims"), sections.get("controls"))
    return Report(sections, notes, pictures, found)


def publish(path: Path) -> Report:
    """Write `report.md` and the figures. Call `require_own_outputs` first, before any long work."""
    report = summarise(path)
    page = ["# Foraging study", *report.notes, *(section.markdown() for section in report.sections.values())]
    for name, figure in report.figures.items():
        figure.savefig(picture := io.BytesIO(), format="png", metadata={"Software": SOFTWARE})
        write(path / f"{name}.png", picture.getvalue())
        page.append(f"![{name}]({name}.png)")
    outdated = [name for name in FIGURES if name not in report.figures and _is_our_figure(path, name)]
    write(path / PAGE, ("\n\n".join(page) + "\n").encode())
    for name in outdated:
        (path / f"{name}.png").unlink()
    return report


def require_own_outputs(path: Path) -> None:
    foreign = [] if _our_page(path) else [PAGE]
    foreign += [f"{name}.png" for name in FIGURES if not _is_our_figure(path, name)]
    for name in foreign:
        if (path / name).exists():
            raise InputError(
                f"{path / name} was not made by a foraging study, and would be written over. "
                "Move it away, or use another folder."
            )


def _our_page(path: Path) -> str:
    with suppress(OSError, UnicodeDecodeError):
        if (text := (path / PAGE).read_text(encoding="utf-8-sig")).startswith(HEADING):
            return text
    return ""


def _is_our_figure(path: Path, name: str) -> bool:
    """Whether a study drew this file. A study of format 1 has no mark on its figures, but lists them."""
    software = drawn_by(path / f"{name}.png")
    return software == SOFTWARE or (software.startswith("Matplotlib") and f"({name}.png)" in _our_page(path))


def drawn_by(picture: Path) -> str:
    with suppress(OSError), Image.open(picture) as image:
        return str(image.info.get("Software", ""))
    return ""
