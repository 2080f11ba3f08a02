"""What a report's viewer is given: a line for every run, and the transcripts of the first replicates."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from ..model_names import mark_of
from ..protocol.condition import condition_of
from ..protocol.tools import first_steps
from ..store.facts import Facts, StoredRun, StoredTurn
from ..tasks.patch import diff
from ..tasks.task import NOWHERE, Task
from ..text import some, visible
from .glossary import describe
from .material import Material
from .patches import Proposal, proposals, team_patch
from .pooling import ID_SPACE

MOST_RUNS = 600
MOST_CHARACTERS = 4_000_000
LONGEST_TEXT = 3000
MOST_FINDINGS = 20
LISTED = ["name", "model", "team", "task", "policy", "condition", "replicate", "seed"]
LISTED += ["status", "cause", "verdict", "dose", "answers"]
CAUSE_LEFT_OUT = "the error is left out, since it may quote the source."
LETTERS = {"truth": "T", "decoy": "D", "other": "O"}


def excerpt(experiments: Sequence[Facts], runs: pd.DataFrame, source: bool = True) -> dict[str, Any]:
    """`runs` is the pooled table, whose verdicts are shown.

    Without `source`, the tasks' texts are left out, and so are the seats' words and the errors that ended
    runs, which may quote them.
    """
    stored = {
        number * ID_SPACE + run.id: (facts, run)
        for number, facts in enumerate(experiments)
        for run in facts.runs
    }
    runs = runs.assign(
        name=runs["run"] + runs["experiment"].map(lambda number: f"~{number + 1}" if number else ""),
        answers=[_answers(*stored[run]) for run in runs["id"]],
    )
    if not source:
        runs["cause"] = runs["cause"].where(runs["cause"].isna(), CAUSE_LEFT_OUT)
    transcripts = Transcripts(source)
    for _, replicate in runs.groupby(["replicate", "kind", "unit"]):
        if transcripts.has_no_room_for(len(replicate)):
            break
        for name, run in zip(replicate["name"], replicate["id"], strict=True):
            transcripts.add(name, *stored[run], offset=run - run % ID_SPACE)
    runs = runs.assign(missing=~runs["name"].isin(transcripts.runs))
    labels = dict(zip(runs["condition"], runs["id"], strict=True))
    return {
        "runs": _packed(runs.sort_values(["missing", "task", "replicate", "model", "seed"])[LISTED]),
        "missing": _missing(runs),
        "source": source,
        "transcripts": transcripts.runs,
        "calls": transcripts.calls,
        **transcripts.material.as_json(),
        "models": {str(name): _model(str(name), own) for name, own in runs.groupby("model", sort=False)},
        "conditions": {label: _condition(stored[run][1].condition) for label, run in labels.items()},
        "folders": [facts.folder.resolve().name for facts in experiments],
    }


class Transcripts:
    """Forked runs share calls, so each call's words are kept once."""

    def __init__(self, source: bool) -> None:
        self.runs: dict[str, dict[str, Any]] = {}
        self.calls: dict[int, dict[str, Any]] = {}
        self.material, self._source, self._size = Material(source), source, 0

    def has_no_room_for(self, runs: int) -> bool:
        return bool(self.runs) and (len(self.runs) + runs > MOST_RUNS or self._size > MOST_CHARACTERS)

    def add(self, name: str, facts: Facts, run: StoredRun, offset: int) -> None:
        """`offset` keeps the calls of one folder apart from those of another."""
        task, turns = facts.design.tasks[run.task], facts.all_turns(run.id)
        new = {turn.call: turn for turn in turns if offset + turn.call not in self.calls}
        for call, text in facts.replies(set(new)):
            said = _answer(new[call]) | _looks(task, new[call], self._source)
            said = self.calls[offset + call] = said | (_words(new[call], text) if self._source else {})
            self._size += len(json.dumps(said))
        condition, proposed = condition_of(run.condition), proposals(facts, run) if self._source else []
        views = [seat.files(task, run.replicate) for seat in condition.seats]
        self.runs[name] = {
            "views": [self.material.view_number(task, view) for view in views],
            "rounds": [
                [(offset + turn.call, turn.peers) for turn in own]
                for _, own in groupby(turns, key=lambda turn: turn.round)
            ],
            "reasons": [visible(one.reason) for one in facts.decisions[run.id] if self._source],
            "tools": bool(first_steps(task, condition.team)),
            "patches": [_patch(one, task) | {"chosen": one is team_patch(proposed)} for one in proposed],
        }
        self._size += len(json.dumps(self.runs[name]))


def _answers(facts: Facts, run: StoredRun) -> str:
    """A letter for each member's answer. After each round comes "+" if it was shared: `TDO-TDO+DDD`."""
    task, marks = facts.design.tasks[run.task], ["-+"[one.share] for one in facts.decisions[run.id]]
    rounds = groupby(facts.turns[run.id], key=lambda turn: turn.round)
    letters = ["".join(_letter(task, turn.location) for turn in turns) for _, turns in rounds]
    return "".join(answers + mark for answers, mark in zip(letters, [*marks, ""], strict=False))


def _letter(task: Task, location: str | None) -> str:
    if location is None:
        return "X"
    return "N" if location == NOWHERE and task.score(location) == "other" else LETTERS[task.score(location)]


def _answer(turn: StoredTurn) -> dict[str, Any]:
    """It is not scored here, since a call that a mirror set's tasks share is right in only some of them."""
    if turn.location is None:
        return {"cause": turn.cause}
    return {"location": turn.location, "confidence": turn.confidence}


def _looks(task: Task, turn: StoredTurn, source: bool) -> dict[str, Any]:
    """What a seat did with its tools. A search's words may quote the source, so they go with it."""
    if not turn.looks:
        return {}
    read = {location for look in turn.looks for location in look.read}
    return {
        "steps": len(turn.steps),
        "looks": [_short(look.summary) for look in turn.looks] if source else [],
        "read": sorted(read.intersection(task.truth + task.decoys)),
    }


def _patch(proposal: Proposal, task: Task) -> dict[str, Any]:
    changes = diff(proposal.patch, task.files) if proposal.patch else ""
    said = {"diff": _short(changes), "cause": _short(proposal.cause or "")}
    return said | {"seat": proposal.seat, "passed": proposal.passed}


def _words(turn: StoredTurn, reply: str) -> dict[str, Any]:
    if turn.location is None:
        return {"detail": _short(turn.detail)}
    said = json.loads(reply)
    findings = said["findings"]
    more = [f"[{len(findings) - MOST_FINDINGS} more left out]"] * (len(findings) > MOST_FINDINGS)
    return {
        "hypothesis": _short(said["hypothesis"]),
        "explanation": _short(said["explanation"]),
        "findings": [*map(_short, findings[:MOST_FINDINGS]), *more],
    }


def _short(text: str) -> str:
    return visible(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]} [the rest is left out]")


def _model(name: str, runs: pd.DataFrame) -> str:
    if not name.startswith(real := runs["real_name"].iloc[0]):
        return f"{real} ({name})"
    return f"{name} ({mark_of([name, *runs['team']])})" if runs["simulated"].all() else name


def _condition(label: str) -> dict[str, Any]:
    condition = condition_of(label)
    return {
        "about": describe(condition),
        "rounds": condition.rounds,
        "members": condition.agents,
        "remarks": [", ".join(seat.remarks) for seat in condition.seats],
    }


def _packed(table: pd.DataFrame) -> dict[str, tuple[list[Any], list[int]]]:
    """Each column as its distinct values, and each row's place among them, which is -1 for a blank."""
    columns = {name: pd.factorize(table[name]) for name in table.columns}
    return {name: (values.tolist(), places.tolist()) for name, (places, values) in columns.items()}


def _missing(runs: pd.DataFrame) -> str:
    """Which transcripts are left out, in words."""
    missing = runs[runs["missing"]]
    if missing.empty:
        return ""
    first, last = missing["replicate"].min(), missing["replicate"].max()
    parts = []
    if not runs.loc[runs["replicate"] == first, "missing"].all():
        units = sorted(missing.loc[missing["replicate"] == first, "unit"].unique())
        parts, first = [f"replicate {first} of {some(units)}"], first + 1
    if first <= last:
        span = f"replicates {first} to {last}" if first < last else f"replicate {last}"
        parts.append(f"{span} of every task")
    return (
        f"To stay quick to open, this page holds {len(runs) - len(missing):,} of the {len(runs):,} "
        f"transcripts. It lacks those of {', and '.join(parts)}."
    )
