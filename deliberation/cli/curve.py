"""`deliberate curve`."""

import errno
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import DeliberationError, InputError

if TYPE_CHECKING:
    from ..analysis.analysis import Analysis
    from ..analysis.words.tables import Table

FORMATS = (".png", ".svg", ".pdf")
READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)
Folders = Annotated[list[Path], typer.Argument(metavar="DIR...")]
Rule = Annotated[
    str, typer.Option(metavar="majority|weighted|confident", help="How a team decides. Needs no new call.")
]
Margin = Annotated[float, typer.Option(metavar="X", help="The loss of accuracy that counts as none.")]


def curve(
    folders: Folders,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.png|svg|pdf", help="Default: curve.png in the first DIR.")
    ] = None,
    tables: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write every table there, as LaTeX and as CSV.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Also print every table: rates, slopes and contrasts.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, and draw only if --out is given.")
    ] = False,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="task|depth|set|layout|buried",
            help="Give the estimates split in this way too. Repeatable.",
        ),
    ] = None,
    by_task: Annotated[bool, typer.Option("--by-task", help="The same as --by task.")] = False,
    claims: Annotated[
        bool, typer.Option("--claims", help="Also judge each of the paper's claims by these results.")
    ] = False,
    rule: Rule = "majority",
    margin: Margin = 0.1,
) -> int:
    """Say what was found, and draw decoy capture against dose, or accuracy if no task has a decoy."""
    if out and out.suffix.lower() not in FORMATS:
        raise InputError(f"--out {out} must end in .png, .svg or .pdf.")
    if tables and tables.is_file():
        raise InputError(f"--tables {tables} is a file. Name a folder for the tables.")
    from ..analysis.words.tables import estimates
    from ..commands.curve import ALL, document, draw, write_tables
    from ..commands.library import analyse
    from .terminal import note, say

    analysis = analyse(*folders, rule=rule.lower(), margin=margin)
    cells = analysis._curve
    splits = list(dict.fromkeys(["task"] * by_task + [name.lower() for name in by or ()]))
    tell = note if as_json else say
    if as_json:
        print(json.dumps(document(analysis, splits), indent=2))
    else:
        print_opening(analysis)
        print_tables([part for split in [None] * full + [*splits] for part in estimates(analysis, split)])
        if claims:
            print_claims(analysis)
        print_notes(analysis, full)
    if not cells["n"].any():
        why = "no run of a decoy task is complete" if analysis._outcome == "capture" else "no run is complete"
        tell(f"Not enough data for a curve: {why}.")
    if tables and (written := write_tables(analysis, splits, tables)):
        tell(f"Tables: {written} in {tables}, each as .tex and .csv. {ALL} shows them all.")
    if out or not as_json:
        name = "curve.png" if analysis.rule == "majority" else f"curve-{analysis.rule}.png"
        path = out or beside(folders[0], name)
        try:
            for drawn in draw(analysis, path):
                tell(f"Figure: {drawn}")
        except DeliberationError as error:
            if out or getattr(error.__cause__, "errno", None) not in READ_ONLY:
                raise
            note(f"note: {error} Choose a place with --out.")
    return int(bool(out) and not cells["n"].any())


def print_opening(analysis: "Analysis") -> None:
    from ..analysis.words.findings import comparisons, findings
    from ..analysis.words.setting import setting
    from ..analysis.words.tables import overview
    from .terminal import console, say, text

    console().print(text(" ".join(setting(analysis._scored)) + "\n"))
    for found in (teams := findings(analysis)):
        console().print(text(f"{found.who}: " * (len(teams) > 1) + found.headline, "bold"))
        console().print(text("\n".join([*found.evidence, found.advice])))
        say()
    for sentence in comparisons(analysis):
        console().print(text(f"{sentence}\n"))
    print_tables(overview(analysis))


def print_tables(parts: "list[Table]") -> None:
    from .terminal import console, say, table

    for part in parts:
        say(part.title, "bold")
        console().print(table(part.headers, part.rows, part.left))
        say(f"{part.note}\n" if part.note else "", "dim")


def print_notes(analysis: "Analysis", full: bool) -> None:
    from ..analysis.words.wording import caveats, not_evidence
    from .terminal import console, text

    notes = not_evidence(analysis._runs)
    if full and analysis._curve["n"].any():
        notes = caveats(analysis._curve)
    more = [] if full else ["For every table add --full, and for the paper's claims --claims."]
    console().print(text("\n".join(notes + analysis.notes + more)))


def print_claims(analysis: "Analysis") -> None:
    from ..analysis.estimates.units import records
    from ..analysis.words.wording import SCOPE_WORDS, by_series, verdict_words
    from .terminal import console, say, text

    for who, claims in by_series(analysis.claims()).items():
        say(f"The paper's claims, with 95% intervals: {who}\n", "bold")
        for claim in records(claims):
            console().print(text(f"{claim['claim']}.", "bold"), text(f"Read as: {claim['reading']}", "dim"))
            for scope, words in SCOPE_WORDS.items():
                console().print(text(f"  {words.capitalize()}: {verdict_words(claim, scope)}"))
        say()


def beside(experiment: Path, name: str) -> Path:
    """An experiment may be named by one of its files."""
    return (experiment if experiment.is_dir() else experiment.parent) / name
