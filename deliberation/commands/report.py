"""Putting the report together from experiments and foraging studies."""

from collections.abc import Sequence
from pathlib import Path

from ..analysis.estimates.stopping import quantile_words
from ..analysis.report.page import Study, render
from ..analysis.words.wording import SET_STATISTICS, STATISTICS
from ..outcomes.excerpt import excerpt
from ..outcomes.methods import methods
from ..paths import replacing
from .library import analyse, load


def write_report(folders: Sequence[Path], path: Path, rule: str, margin: float, source: bool) -> None:
    studies = [folder for folder in folders if (folder / "study.json").is_file()]
    experiments = [load(folder) for folder in folders if folder not in studies]
    analysis = analyse(*experiments, rule=rule, margin=margin) if experiments else None
    facts = [experiment._facts for experiment in experiments]
    sets = any(task.set for one in facts for task in one.design.tasks.values())
    looked = [one for one in analysis._stopping if one["looks"]] if analysis else []
    page = render(
        analysis,
        [*map(methods, facts), STATISTICS, *[SET_STATISTICS] * sets, *map(quantile_words, looked)],
        excerpt(facts, analysis._scored, source) if analysis else {},
        [_study(folder) for folder in studies],
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _study(folder: Path) -> Study:
    from .rl.foraging_report import summarise

    report = summarise(folder)
    return Study(
        folder.resolve().name, report.finding, report.notes, list(report.sections.values()), report.figures
    )
