"""`deliberate tune`: the best schedule or gate for each model and team, from stored runs alone."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from ..analysis.estimates.tuning import SCOPE_OF, Sweep, tuned
from ..analysis.estimates.units import REPLICATE, TEAM, Row, groups, look_at
from ..analysis.words.wording import team_words
from ..errors import InputError
from ..outcomes.pooling import LOOKED_AT, NOT_GRADED
from ..outcomes.what_if import what_if
from ..text import count
from .library import analyse, load

AFTER_STOPPING = (
    f"{LOOKED_AT} These intervals do not allow for that, so confirm a gain with a new --seed and no --until."
)


def document(folders: Sequence[Path], rule: str, hold_out: str | None) -> Row:
    """Every row names its model and team. Raises InputError if none of them can be tuned."""
    if hold_out not in (None, *SCOPE_OF):
        raise InputError(f'--hold-out is "replicates" or "tasks", not "{hold_out}".')
    experiments = [load(folder) for folder in folders]
    analysis, facts = analyse(*experiments, rule=rule), [one._facts for one in experiments]
    found: Row = {"best": [], "held_out": [], "policies": []}
    notes = []
    for key, team in groups(analysis._scored, TEAM):
        key["simulated"] = bool(team["simulated"].any())
        runs, who = what_if(team, facts), team_words(key)
        if runs.empty:
            notes.append(f"{who}: {_why_not(team, facts[team['experiment'].iloc[0]].folder)}")
        elif not (tuning := tuned(sweep := Sweep.of(runs, look_at(team)), hold_out)):
            way = hold_out or "replicates"
            notes.append(f"{who}: it takes three {way}, one to choose on and two to judge by. Add {way}.")
        else:
            for name, rows in (asdict(tuning) | {"best": [tuning.best]}).items():
                found[name] += [key | row for row in rows]
            if lacking := len(team[REPLICATE].drop_duplicates()) - sweep.size["n"]:
                notes.append(
                    f"{who}: {count(lacking, 'replicate')} had no complete run of some schedule, and "
                    f"{'was' if lacking == 1 else 'were'} left out."
                )
    if not found["best"]:
        raise InputError(f"there is nothing to tune. {' '.join(notes[:3])}")
    notes += ["A mirror set counts as one task."] * bool(analysis._scored["set"].notna().any())
    pooling = [note for note in analysis._pooling_notes if not note.startswith(NOT_GRADED)]
    notes += [AFTER_STOPPING if note.startswith(LOOKED_AT) else note for note in pooling]
    return found | {"rule": rule, "notes": notes}


def _why_not(team: pd.DataFrame, folder: Path) -> str:
    if not team["rounds"].any():
        return "a run with no rounds has nothing to share."
    if team["independent"].all():
        return "independent runs share no calls. Run --schedules into a new folder, without --independent."
    return (
        "no replicate has a complete run of every schedule. To price them: "
        f"deliberate run {shlex.quote(str(folder))} --schedules --dry-run"
    )
