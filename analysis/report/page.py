"""Filling the report's template."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..estimates.units import OUTCOMES, Row, on, records
from ..estimates.windows import with_stand_ins
from ..figures import panels
from ..figures.curve import draw_curve, drawn_cells
from ..figures.windows import draw_windows
from ..foraging.finding import Finding
from ..stats.scopes import THESE
from ..words import captions, tables
from ..words.captions import notes_on, notes_on_passing, notes_on_windows
from ..words.findings import comparisons, findings
from ..words.setting import PAPER, setting
from ..words.wording import NOT_ENOUGH, RULES, mark, rate_words, team_words
from . import details
from .plates import Plate, Point, plate

HERE = Path(__file__).parent
MOST_TASKS = 100  # that the page lists one by one
STYLES = ("page", "tables", "figures", "viewer", "print")
# The scripts share one scope, and each uses only those before it.
SCRIPTS = ("dom", "saving")
VIEWER_SCRIPTS = ("runs", "address", "strip", "task", "rounds", "run", "list", "viewer")


@dataclass(frozen=True)
class Study:
    """A foraging study, already put in words and figures."""

    name: str
    finding: Finding
    notes: Sequence[str]
    tables: Sequence[Any]
    figures: dict[str, Figure]  # by what each shows

    def plates(self) -> Iterator[Plate | None]:
        for name, figure in self.figures.items():
            figure.suptitle(f"{figure.get_suptitle()}\n{self.finding.sample}", fontsize=10)
            yield plate(f"foraging-{name}", figure)


def render(
    analysis: Analysis | None, methods: Sequence[str], transcripts: dict[str, Any], studies: Sequence[Study]
) -> str:
    scripts = [*SCRIPTS, *VIEWER_SCRIPTS] if analysis else SCRIPTS
    script = '"use strict";\n' + _joined(f"scripts/{name}.js" for name in scripts)
    jinja = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return jinja.get_template("report.html.jinja").render(
        team=_deliberation(analysis) if analysis else None,
        paper=PAPER,
        methods=methods,
        transcripts=transcripts,
        studies=studies,
        style=Markup(_joined(f"styles/{name}.css" for name in STYLES)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _joined(files: Iterable[str]) -> str:
    return "\n".join((HERE / file).read_text(encoding="utf-8") for file in files)


def _deliberation(analysis: Analysis) -> dict[str, Any]:
    by_rule = {rule: analysis._by_rule(rule) for rule in RULES}
    return _opening(analysis, by_rule) | _estimates(analysis, by_rule) | _cascades(analysis)


def _opening(analysis: Analysis, by_rule: dict[str, Analysis]) -> dict[str, Any]:
    choices = {rule: records(other.choice()) for rule, other in by_rule.items() if rule != analysis.rule}
    return {
        "mark": mark(analysis._runs),
        "rule": RULES[analysis.rule],
        "setting": setting(analysis._scored),
        "findings": [
            (found, _other_rules(found.choice, {rule: rows[index] for rule, rows in choices.items()}))
            for index, found in enumerate(findings(analysis))
        ],
        "comparisons": list(comparisons(analysis)),
        "gaps": analysis.notes,
        "overview": tables.overview(analysis),
    }


def _estimates(analysis: Analysis, by_rule: dict[str, Analysis]) -> dict[str, Any]:
    accuracy, sets = analysis.accuracy(), bool(analysis._runs["set"].notna().any())
    several, too_many = sets or accuracy["tasks"].max() > 1, analysis._runs["task"].nunique() > MOST_TASKS
    lure = None if too_many else analysis.lure()
    return {
        "outcome": analysis._outcome,
        "curve": _curve(analysis),
        "windows": plate("windows", draw_windows(analysis, notes_on_windows(analysis))),
        "capture": tables.capture(analysis.capture()) + tables.capture_by_sight(analysis),
        "passing": _passing(analysis),
        "effects": tables.effects(analysis),
        "sets": {by: _split_tables(analysis, by) for by in ("layout", "buried") if sets},
        "depths": _split_tables(analysis, "depth") if analysis._runs["depth"].notna().any() else None,
        "margin": analysis.margin,
        "tradeoff": plate("accuracy", panels.tradeoff(accuracy, captions.accuracy(analysis))),
        "accuracy": tables.accuracy(accuracy) + details.savings(analysis.savings()),
        "rules": details.rules(by_rule),
        "too_many": too_many,
        "lure": [] if lure is None else details.lure(lure),
        "too_few_seats": lure is not None and (lure["flag"] == NOT_ENOUGH).all(),
        "by_task": tables.estimates(analysis, "task") if several and not too_many else [],
        "claims": details.claims(analysis.claims()),
    }


def _cascades(analysis: Analysis) -> dict[str, Any]:
    parts = {
        "rounds": (analysis.rounds(), panels.rounds, captions.rounds, details.rounds),
        "shares_needed": (
            analysis.shares_needed(),
            panels.shares_needed,
            captions.shares_needed,
            details.shares_needed,
        ),
        "calibration": (
            analysis.calibration(),
            panels.calibration,
            captions.calibration,
            details.calibration,
        ),
    }
    drawn = {
        name: (plate(name, draw(table, caption(analysis))), tabulate(table))
        for name, (table, draw, caption, tabulate) in parts.items()
    }
    runs = analysis._runs
    return drawn | {
        "flips": details.flips(analysis.flips()),
        "independent": bool(runs["independent"].any()),
        "stand_ins": bool((with_stand_ins(runs)["policy"] != runs["policy"]).any()),
    }


def _curve(analysis: Analysis) -> Plate | None:
    """Each point links to the runs that it counts: those that were captured, or those that were right."""
    cells, verdict = analysis._curve, OUTCOMES[analysis._outcome]
    if not cells["n"].any():
        return None
    points = []
    for cell in drawn_cells(cells):
        filters = {"model": cell["model"], "policy": cell["condition"], "verdict": verdict}
        label = f"{team_words(cell)}, {cell['condition']}: {rate_words(on(THESE, cell))}"
        points.append(Point(cell["x"], cell["rate"], label, f"#{urlencode(filters, quote_via=quote)}"))
    return plate("curve", draw_curve(cells, notes_on(analysis)), points)


def _passing(analysis: Analysis) -> tuple[Plate | None, list[tables.Table]] | None:
    if not (cells := analysis.passing())["n"].any():
        return None
    return plate("passing", draw_curve(cells, notes_on_passing(analysis))), tables.passing(cells)


def _split_tables(analysis: Analysis, by: str) -> dict[str, list[tables.Table]]:
    rest = tables.accuracy(analysis.accuracy(by=by)) + tables.effects(analysis, by)
    return {"capture": tables.capture(analysis.capture(by=by)), "rest": rest}


def _other_rules(choice: Row, by_rule: dict[str, Row]) -> str:
    """Whether a choice of policy holds however a team decides."""
    if not choice["use"]:
        return ""
    changes = [
        f"by {RULES[rule]}, {'use ' + other['use'] if other['use'] else 'the data cannot tell'}"
        for rule, other in by_rule.items()
        if other["use"] != choice["use"]
    ]
    if changes:
        return f"The choice depends on how a team decides: {'; '.join(changes)}."
    return "The choice holds under all three ways to decide."
