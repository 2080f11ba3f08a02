"""Taking back stored replies that were never the model's answer, so that their runs are played again.

A call that is taken back keeps its row and its cost. Its key gains a suffix, so that nothing finds it.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from itertools import groupby

from ..protocol.condition import condition_of
from ..providers.client import CUT, dropped_messages, fills_a_context
from ..providers.registry import PROVIDERS
from ..providers.replies import MODELS_OWN, json_in
from ..text import count
from .database import keep_text
from .journal import Journal

# Conditions on the table `calls`. Where a second try made a valid turn, the first is left as it is.
IN_USE = "length(key) = 32"
UNREPLACED = (
    "calls.id NOT IN (SELECT earlier_call FROM turns WHERE cause IS NULL AND earlier_call NOT NULL "
    "UNION SELECT earlier_call FROM steps WHERE earlier_call NOT NULL)"
)
INPUT = "uncached_input + cache_write + cache_read"


def repair(journal: Journal, more_room: bool, notify: Callable[[str], None]) -> None:
    """Take back what must be asked again. `more_room` says that max_tokens has just been raised."""
    db = journal.db
    with db:
        if db.execute("DELETE FROM fixed WHERE name = 'unreviewed'").rowcount:
            _finish_migration_2(db, notify)
        query = "SELECT DISTINCT model, condition FROM runs WHERE status = 'failed' AND instr(cause, ?)"
        cut = {
            name for model, label in db.execute(query, (CUT,)) for name in condition_of(label).models(model)
        }
        _take_back(db, [call for model in cut for call in _cut_openings(db, model)], CUT, notify)
        if more_room:
            query = f"SELECT id FROM calls WHERE stop = 'truncated' AND {IN_USE} AND {UNREPLACED}"
            cut_short = [call for (call,) in db.execute(query)]
            _take_back(db, cut_short, "a truncated reply now has more room", notify)


def _finish_migration_2(db: sqlite3.Connection, notify: Callable[[str], None]) -> None:
    """Take back the faults of an OpenAI-style server, which format 1 kept as the model's own words.

    This part of 2.sql waits until the experiment goes on, since it reopens runs.
    """
    faults, unwrapped, cut = [], [], set[int]()
    for (model,) in db.execute("SELECT DISTINCT model FROM calls").fetchall():
        provider = PROVIDERS.get(model.partition("/")[0])
        if not (provider and provider.dialect):
            continue
        query = "SELECT calls.id, stop, detail, text FROM calls JOIN texts ON texts.id = reply"
        rows = db.execute(f"{query} WHERE model = ? AND {UNREPLACED}", (model,)).fetchall()
        for call, stop, detail, text in rows:
            if (stop == "malformed" and detail not in MODELS_OWN) or (stop == "end" and not text.strip()):
                faults.append(call)
            elif stop == "end" and (report := json_in(text)) != text:
                update = "UPDATE calls SET raw = reply, reply = ? WHERE id = ?"
                db.execute(update, (keep_text(db, report), call))
                unwrapped.append(call)
        if later := set(_cut_conversations(db, model)):
            cut.update(later, _cut_openings(db, model))
    _take_back(db, cut, CUT, notify)
    _take_back(db, set(faults) - cut, "the server failed, and that was stored as an invalid reply", notify)
    if runs := _reopen(db, unwrapped):
        notify(f"JSON is now read from behind thinking or a fence, which reopens {count(runs, 'run')}.")


def _cut_conversations(db: sqlite3.Connection, model: str) -> Iterator[int]:
    """The calls of each conversation that the server cut, from the first cut one on."""
    turns = db.execute(
        f"SELECT run, seat, call, messages, {INPUT} FROM turns "
        "JOIN calls ON calls.id = call WHERE model = ? ORDER BY run, seat, round",
        (model,),
    )
    text = "SELECT text FROM texts WHERE id = ?"
    for _, conversation in groupby(turns, key=lambda turn: turn[:2]):
        before, cut = (0, 0), False
        for *_, call, messages, tokens in conversation:
            texts = [db.execute(text, (row,)).fetchone()[0] for _, row in json.loads(messages)]
            cut = cut or dropped_messages(texts, tokens, before)
            if cut:
                yield call
            before = (len(texts), tokens) if tokens else before


def _cut_openings(db: sqlite3.Connection, model: str) -> list[int]:
    """The opening prompts that a server, which is known to cut, counted at the size of its context.

    One that lost only a little cannot be told from a whole one until a later round gives the server away.
    """
    [(most,)] = db.execute(f"SELECT max({INPUT}) FROM calls WHERE model = ?", (model,))
    if not fills_a_context(most or 0):
        return []
    query = f"SELECT id FROM calls WHERE model = ? AND {IN_USE} AND json_array_length(messages) = 1"
    return [call for (call,) in db.execute(f"{query} AND {INPUT} >= ?", (model, most - 2))]


def _take_back(
    db: sqlite3.Connection, calls: Collection[int], why: str, notify: Callable[[str], None]
) -> None:
    runs = _reopen(db, calls)
    for call in calls:
        [(key,)] = db.execute("SELECT key FROM calls WHERE id = ?", (call,))
        db.execute("UPDATE calls SET key = ? WHERE id = ?", (key + call.to_bytes(8), call))
        db.execute("INSERT INTO errors VALUES (?, strftime('%s', 'now'), ?)", (key, why))
    if calls:
        notify(f"{why}: {count(len(calls), 'call')} will be asked again, which reopens {count(runs, 'run')}.")


def _reopen(db: sqlite3.Connection, calls: Collection[int]) -> int:
    """Reopen and count the runs that used these calls, or copied such a run's dose. Their calls are kept."""
    if not calls:
        return 0
    listed = "(SELECT value FROM json_each(:calls))"
    uses = "SELECT run, call, earlier_call FROM turns UNION ALL SELECT run, call, earlier_call FROM steps"
    query = (
        f"SELECT DISTINCT twin.id, twin.condition, runs.condition FROM ({uses}) JOIN runs ON runs.id = run "
        f"JOIN runs AS twin USING (model, task, replicate) WHERE call IN {listed} OR earlier_call IN {listed}"
    )
    runs = {
        (run,)
        for run, label, used in db.execute(query, {"calls": json.dumps(list(calls))})
        if label == used or condition_of(label).pilot == condition_of(used)
    }
    for table in ("turns", "steps", "decisions", "grades"):
        db.executemany(f"DELETE FROM {table} WHERE run = ?", runs)
    db.executemany("UPDATE runs SET status = 'unfinished', cause = NULL WHERE id = ?", runs)
    return len(runs)
