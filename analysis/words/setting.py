"""What was tested, on what and how often, and what is missing, in sentences for a new reader."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...text import count, listed, span
from ..estimates.units import REPLICATE, complete, records
from .wording import mark, team_words

PAPER = "When to Start Communicating: Adaptive Stigmergy Gates Improve Multi-Agent RL Training Dynamics"
WORK = {  # by family: what a team does with so many tasks, and what its agents are given
    "code": ("looked for the bug in", "Python program", "code"),
    "questions": ("answered", "question", "facts"),
}
DECOYS = {"code": "code that looks guilty but is not the bug", "questions": "a tempting wrong answer"}


def setting(runs: pd.DataFrame) -> list[str]:
    """Two paragraphs: who did what, and what is asked of how large a sample."""
    done = complete(runs)
    worked_on = runs if done.empty else runs[runs["task"].isin(done["task"])]
    parts = _who_did_what(worked_on), [_question(runs), _sample(runs)]
    return [" ".join(filter(None, part)) for part in parts]


def aliases(runs: pd.DataFrame) -> list[str]:
    """For a figure, which names a model as it was asked for."""
    names = dict(zip(runs["model"], runs["real_name"], strict=True))
    return [f'The model "{name}" is {real}.' for name, real in names.items() if not name.startswith(real)]


def sample_words(runs: pd.DataFrame) -> str:
    done = complete(runs)
    return f"It draws on {count(len(done), 'run')} of {count(done['task'].nunique(), 'task')}."


def _who_did_what(runs: pd.DataFrame) -> list[str]:
    teams = runs if runs["baseline"].all() else runs[~runs["baseline"]]
    tasks = runs.groupby("family")["task"].nunique()
    work = [
        f"{WORK[family][0]} {'each of ' * (n > 1 and family == 'code')}{count(n, WORK[family][1])}"
        for family, n in zip(tasks.index, tasks, strict=True)
    ]
    agents = span(teams["agents"], f"{mark(runs)} agent" if runs["simulated"].all() else "AI agent")
    rounds = f"worked for {span(teams['rounds'], 'round')} and then " * bool(teams["rounds"].any())
    if teams["split"].any():
        matter = " or ".join(WORK[family][2] for family in teams.loc[teams["split"], "family"].unique())
        start = (
            f"{'Each' if teams['split'].all() else 'In some runs each'} agent saw only part of the {matter}. "
        )
    else:
        start = ""
    return [
        f"Teams of {agents} {listed(work)} (the task{'s' * (sum(tasks) > 1)}).",
        _models(runs),
        f"{start}They {rounds}gave their answers in private.",
        _decoys(runs),
    ]


def _models(runs: pd.DataFrame) -> str:
    names = [
        team_words(model)
        if model["model"].startswith(model["real_name"])
        else f'{model["real_name"]} ("{model["model"]}" in the tables)'
        for model in records(runs.drop_duplicates("model")[["model", "real_name", "simulated"]])
    ]
    kind = "model" if runs["simulated"].any() else "language model"
    mixed = " Some teams had another model in a seat." * bool(runs["mixed"].any())
    return f"They ran on the {kind}{'s' * (len(names) > 1)} {listed(names)}.{mixed}"


def _decoys(runs: pd.DataFrame) -> str:
    tempting = runs[runs["kind"] == "decoy"]
    if tempting.empty:
        return ""
    number, tasks = tempting["task"].nunique(), runs["task"].nunique()
    which = f"{number:,} of the tasks" if number < tasks else "Each task" if tasks > 1 else "The task"
    what = ", or ".join(DECOYS[family] for family in tempting["family"].unique())
    return f"{which} also {'hold' if 1 < number < tasks else 'holds'} a decoy: {what}."


def _question(runs: pd.DataFrame) -> str:
    ask = "The question is whether letting agents share their notes between rounds"
    if (runs["kind"] == "decoy").any():
        return f'{ask} leads a team to the decoy, as the paper "{PAPER}" claims.'
    return f'{ask} makes a team right more often. The paper "{PAPER}" warns that sharing can mislead.'


def _sample(runs: pd.DataFrame) -> str:
    done = complete(runs)
    if done.empty:
        return "No run is complete yet."
    policies = done["condition"].str.partition("+")[0].nunique()
    replicates = done.drop_duplicates(REPLICATE).groupby("unit").size()
    return (
        f"The sample is {count(len(done), 'run')} of a team, with {span(replicates, 'replicate')} "
        f"(fresh starts) of each task, under {policies:,} {'policies' if policies > 1 else 'policy'} for "
        "when to share."
    )


BY_DESIGN = (
    "Trace tasks are built so that a share uncovers one hop, and a false lead comes before the truth. That "
    "design sets the curve's shape, so the shape does not confirm the paper."
)
REMARKS = {  # by what a condition's label holds
    "VOTE": "VOTE needs no majority: the location with the most votes wins.",
    "confederate=": "A confederate is scripted. The gate and the scores ignore it.",
    "peers=placebo": "Placebo peers are a separate silent team. The gate and the scores ignore them.",
}


def gaps(runs: Sequence[dict[str, Any]]) -> list[str]:
    notes, statuses = [], Counter(run["status"] for run in runs)
    if statuses["unfinished"] or statuses["failed"]:
        notes.append(
            f"Left out: {statuses['unfinished']:,} unfinished and {statuses['failed']:,} failed runs."
        )
    if statuses["unmatched"]:
        runs_left = count(statuses["unmatched"], "complete run")
        notes.append(
            f"Left out: {runs_left} of mirror sets, because another task of the set has no complete run in "
            "that replicate and condition."
        )
    done = [run for run in runs if run["status"] == "complete"]
    if invalid := sum(run["invalid_turns"] for run in done):
        turns = sum(run["turns"] for run in done)
        notes.append(f"{invalid:,} of {turns:,} turns were invalid, and count against a majority.")
    if unproved := dict.fromkeys(run["task"] for run in runs if run["unproved"]):
        notes.append(f"Unproved, so the labels are taken on trust: {', '.join(unproved)}.")
    if any(run["depth"] for run in runs):
        notes.append(BY_DESIGN)
    labels = {f"+{run['condition']}" for run in runs}
    notes += [remark for part, remark in REMARKS.items() if any(f"+{part}" in label for label in labels)]
    if idle := dict.fromkeys(run["condition"] for run in runs if run["idle"] and run["policy"] != "NEVER"):
        notes.append(f"With so few rounds these never share, and are the same as NEVER: {', '.join(idle)}.")
    return notes
