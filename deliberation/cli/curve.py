"""`deliberate curve`."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FORMATS = (".png", ".svg", ".pdf")
ONSET = "A fixed delay changes the onset and the dose together."


def curve(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.png|svg|pdf", help="Default: curve.png in the first DIR.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, and draw only if --out is given.")
    ] = False,
) -> int:
    """Tabulate and draw decoy capture against dose."""
    if out and out.suffix.lower() not in FORMATS:
        raise InputError(f"--out {out} must end in .png, .svg or .pdf.")
    from ..analysis.capture import capture, caveats
    from ..pooling import pooled_runs
    from ..store.facts import read_facts
    from .terminal import note, say

    experiments = [read_facts(folder) for folder in folders]
    runs = pooled_runs(experiments)
    cells = capture(runs)
    if as_json:
        print(
            json.dumps(
                {"cells": [_as_json(cell) for cell in cells.to_dict("records")], "slopes": []}, indent=2
            )
        )
    if not cells["n"].any():
        why = (
            "no run of a decoy task is complete" if len(cells) else "there is no decoy task. Run --task decoy"
        )
        (note if as_json else say)(f"Not enough data for a curve: {why}.")
        return 1 if out else 0
    notes = caveats(cells) + [ONSET] * bool(cells["policy"].str.startswith("FIXED_DELAY").any())
    if not as_json:
        _print_tables(runs, cells)
        say("\n".join(notes))
    if out or not as_json:
        from ..analysis.curve_figure import draw_curve, save

        path = out or Path(os.path.relpath(experiments[0].folder), "curve.png")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            save(draw_curve(cells, notes), path)
        except OSError as error:
            if out:
                raise
            note(f"note: {path} was not drawn: {error.strerror}. Choose a place with --out.")
        else:
            (note if as_json else say)(f"Figure: {path}")
    return 0


def _as_json(cell: dict[Any, Any]) -> dict[str, Any]:
    from ..analysis.capture import VERDICTS

    rest = {name: value for name, value in cell.items() if name not in VERDICTS}
    return rest | {"verdicts": {name: cell[name] for name in VERDICTS}}


def _print_tables(runs: "pd.DataFrame", cells: "pd.DataFrame") -> None:
    from ..analysis.capture import capture

    split = capture(runs, by=["seats_seeing_decoy"])
    for model, own in cells.groupby("model", sort=False):
        _print_cells(f"Decoy capture: {model}", own)
        parts = split[split["model"] == model].groupby("seats_seeing_decoy")
        if len(parts) > 1:
            for seats, part in parts:
                _print_cells(f"  of which, where {seats} of the seats could see a decoy", part)


def _print_cells(title: str, cells: "pd.DataFrame") -> None:
    from ..analysis.capture import VERDICTS
    from .terminal import console, say, table

    rows = []
    for cell in cells.to_dict("records"):
        asked = cell["n"] + cell["unfinished"] + cell["failed"]
        runs = f"{cell['n']}" if cell["n"] == asked else f"{cell['n']}/{asked}"
        estimates = ["-"] * 4
        if cell["n"]:
            interval = f"{cell['low'] * 100:.0f}-{cell['high']:.0%}"
            estimates = [f"{cell['dose']:.3g}", f"{cell['rate']:.0%}", interval, f"{cell['seat_rate']:.0%}"]
        verdicts = [cell[verdict] for verdict in VERDICTS]
        rows.append([cell["condition"], estimates[0], runs, *estimates[1:], *verdicts, cell["invalid_turns"]])
    headers = ["policy", "dose", "runs", "capture", "95% CI", "seats", "truth", "decoy", "other", "no\ncons."]
    say(title, "bold")
    console().print(table([*headers, "invalid\nturns"], rows))
    say()
