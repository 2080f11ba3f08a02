"""Reading what happened in an experiment. Nothing here is scored."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ..protocol.condition import condition_of
from ..protocol.policies import Decision
from ..protocol.request import Message
from ..protocol.tools import split_looks
from ..tasks.code.patch import Grade, Patch
from .database import DamagedError, reading
from .design import ASKED, Design, read_design
from .grades import Grading, read_grades


class StoredRun(NamedTuple):
    id: int
    model: str
    task: str
    condition: str
    replicate: int
    status: str
    cause: str | None


class StoredLook(NamedTuple):
    summary: str  # such as: read shop/fees.py, lines 1 to 80 of 214
    read: tuple[str, ...]  # the locations of which a line was read


class StoredStep(NamedTuple):
    call: int
    earlier_call: int | None
    looks: tuple[StoredLook, ...]


class StoredTurn(NamedTuple):
    round: int
    seat: int
    call: int
    earlier_call: int | None
    peers: tuple[int, ...]
    location: str | None
    confidence: float | None
    cause: str | None
    detail: str
    input_tokens: int  # of all its calls
    output_tokens: int
    steps: tuple[StoredStep, ...] = ()  # with tools, before `call`

    @property
    def looks(self) -> list[StoredLook]:
        return [look for step in self.steps for look in step.looks]


class Spent(NamedTuple):
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Facts:
    """One consistent reading. Texts are left in the store until asked for; they never change."""

    folder: Path
    design: Design
    runs: list[StoredRun]
    turns: dict[int, list[StoredTurn]]  # of the members, by run, in order of round and seat
    extras: dict[int, list[StoredTurn]]  # likewise, of placebo peers and confederates
    decisions: dict[int, list[Decision]]  # by run, in order of round
    spent: Spent
    call_rows: list[int] = field(default_factory=list)  # of call 1, call 2, ...
    patch_turns: dict[int, list[StoredTurn]] = field(default_factory=dict)  # by run, in order of seat
    gradings: dict[str, Grading] = field(default_factory=dict)  # by task
    grades: dict[int, dict[int, Grade]] = field(default_factory=dict)  # by run and seat

    @property
    def models(self) -> list[str]:
        """Of the runs. A seat may have another."""
        return sorted({run.model for run in self.runs})

    def all_turns(self, run: int) -> list[StoredTurn]:
        return sorted(self.turns[run] + self.extras[run]) if self.extras[run] else self.turns[run]

    def replies(self, calls: set[int]) -> Iterator[tuple[int, str]]:
        with reading(self.folder) as db:
            query = "SELECT text FROM calls JOIN texts ON texts.id = reply WHERE calls.id = ?"
            for call in sorted(calls):
                yield call, db.execute(query, (self.call_rows[call - 1],)).fetchone()[0]

    def patches(self, run: int) -> dict[int, Patch | None]:
        """By seat, with None for an invalid reply. It is empty if the run has not been asked for patches."""
        turns = self.patch_turns.get(run, [])
        return {turn.seat: None if turn.cause else self._patches[turn.call] for turn in turns}

    @cached_property
    def _patches(self) -> dict[int, Patch]:
        valid = {turn.call for turns in self.patch_turns.values() for turn in turns if not turn.cause}
        return {call: Patch.model_validate_json(split_looks(text)[1]) for call, text in self.replies(valid)}

    def answered_by(self) -> dict[str, list[str]]:
        """For each model that was asked, the ids that answered."""
        with reading(self.folder) as db:
            query = f"SELECT DISTINCT model, answered_by FROM calls WHERE {ASKED} ORDER BY 1, 2"
            rows = db.execute(query).fetchall()
        return {model: [by for asked, by in rows if asked == model] for model, _ in rows}

    def messages(self, call: int) -> list[Message]:
        with reading(self.folder) as db:
            [(messages,)] = db.execute("SELECT messages FROM calls WHERE id = ?", (self.call_rows[call - 1],))
            return [
                Message(role, db.execute("SELECT text FROM texts WHERE id = ?", (text,)).fetchone()[0])
                for role, text in json.loads(messages)
            ]


def read_facts(folder: Path) -> Facts:
    if folder.is_file() and folder.name.startswith("experiment."):
        folder = folder.parent
    with reading(folder) as db:
        try:
            return _read(db, folder.absolute())
        except (ValueError, KeyError, TypeError):
            raise DamagedError("its tables disagree") from None


def read_runs(db: sqlite3.Connection) -> list[StoredRun]:
    query = "SELECT id, model, task, condition, replicate, status, cause FROM runs ORDER BY id"
    return [StoredRun(*row) for row in db.execute(query)]


def _read(db: sqlite3.Connection, folder: Path) -> Facts:
    runs = read_runs(db)
    query = "SELECT id, uncached_input + cache_write + cache_read, cache_read, output FROM calls"
    tokens = {call: rest for call, *rest in db.execute(query)}
    [(asked,)] = db.execute(f"SELECT count(*) FROM calls WHERE {ASKED}")
    spent = Spent(asked, *(sum(row[column] for row in tokens.values()) for column in range(3)))

    turns: dict[int, list[StoredTurn]] = {run.id: [] for run in runs}
    extras: dict[int, list[StoredTurn]] = {run.id: [] for run in runs}
    patch_turns: dict[int, list[StoredTurn]] = {}
    conditions = {run.id: condition_of(run.condition) for run in runs}
    numbers: dict[int, int] = {}
    for run, turn in _turns(db, tokens, numbers):
        if turn.round > conditions[run].rounds + 1:
            patch_turns.setdefault(run, []).append(turn)
        else:
            (turns if turn.seat < conditions[run].agents else extras)[run].append(turn)

    decisions: dict[int, list[Decision]] = {run.id: [] for run in runs}
    for run, share, reason in db.execute("SELECT run, share, reason FROM decisions ORDER BY run, round"):
        decisions[run].append(Decision(bool(share), reason))
    patches = patch_turns, *read_grades(db)
    return Facts(folder, read_design(db), runs, turns, extras, decisions, spent, list(numbers), *patches)


def _turns(
    db: sqlite3.Connection, tokens: dict[int, list[int]], numbers: dict[int, int]
) -> Iterator[tuple[int, StoredTurn]]:
    """Each with its run. Calls get their `numbers` as the runs use them, since rows arrive by chance."""

    def numbered(call: int, earlier: int | None) -> tuple[int, int | None]:
        first = numbers.setdefault(call, len(numbers) + 1)
        return first, earlier and numbers.setdefault(earlier, len(numbers) + 1)

    steps = defaultdict(list)
    [(has_steps,)] = db.execute("SELECT count(*) FROM sqlite_master WHERE name = 'steps'")  # not in format 1
    query = "SELECT run, round, seat, call, earlier_call, looks FROM steps ORDER BY run, round, seat, step"
    for run, number, seat, call, earlier, looks in db.execute(query) if has_steps else ():
        seen = tuple(StoredLook(summary, tuple(read)) for summary, read in json.loads(looks))
        steps[run, number, seat].append(StoredStep(call, earlier, seen))
    peer_list = cache(lambda peers: tuple(json.loads(peers)))
    query = (
        "SELECT run, round, seat, call, earlier_call, peers, location, confidence, cause, detail "
        "FROM turns ORDER BY run, round, seat"
    )
    for run, number, seat, call, earlier, peers, location, confidence, cause, detail in db.execute(query):
        own = steps.get((run, number, seat), ())
        read, _, written = tokens[call]
        for other in filter(None, (earlier, *(row for step in own for row in step[:2]))):
            read, written = read + tokens[other][0], written + tokens[other][2]
        taken = tuple(StoredStep(*numbered(step.call, step.earlier_call), step.looks) for step in own)
        said = location, confidence, cause, detail
        yield (
            run,
            StoredTurn(number, seat, *numbered(call, earlier), peer_list(peers), *said, read, written, taken),
        )
