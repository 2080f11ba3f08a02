"""One hash of all that an experiment's results depend on.

It is of what the store says, and not of the file's bytes. A row's id, a value that is at its default and an
empty table count for nothing, so a later format leaves it as it was. People cite it: it must never move.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from ..protocol.request import Sampling
from .design import Design

# Whatever is not named here counts, so that a new table or setting is covered from the start.
BOOKKEEPING = ("batches", "errors", "holds", "prices")
# Resuming changes these. The prompts that the templates gave are in the calls.
NOT_RESULTS = {"calls.price", "calls.dollars", "fixed.spending", "fixed.unreviewed", "fixed.templates"}
IN_THE_DESIGN = ("fixed", "tasks", "texts")

Hashes = dict[str, dict[int, str]]  # by table and id


def digest(db: sqlite3.Connection, design: Design) -> str:
    """The digest of a store, which must be in today's format."""
    hashes: Hashes = defaultdict(dict)
    hashes["texts"] = {row: _hash(text) for row, text in db.execute("SELECT id, text FROM texts")}
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name"
    tables = [name for (name,) in db.execute(query) if name not in BOOKKEEPING + IN_THE_DESIGN]
    parts = {"design": _hash(_design(db, design))}
    for table in sorted(tables, key=lambda name: name not in ("calls", "runs")):  # others refer to these
        if rows := sorted(_rows(db, table, hashes)):
            parts[f"table {table}"] = _hash(rows)
    return f"sha256:{_hash(parts)}"


def _design(db: sqlite3.Connection, design: Design) -> dict[str, Any]:
    """The design as it is read, since resuming writes it out again with the fields of a later release."""
    fixed = {name: json.loads(value) for name, value in db.execute("SELECT name, value FROM fixed")}
    return {name: value for name, value in fixed.items() if f"fixed.{name}" not in NOT_RESULTS} | {
        "sampling": _changed(asdict(design.sampling).items(), asdict(Sampling())),
        "own": design.contents,
        "tasks": {
            # The order of a task's files reaches its prompts.
            name: [
                design.task_sources[name],
                task.family,
                list(task.files),
                task.model_dump(exclude_defaults=True),
            ]
            for name, task in design.tasks.items()
        },
    }


def _rows(db: sqlite3.Connection, table: str, hashes: Hashes) -> Iterator[str]:
    """A hash of each row, in which a reference to another row is that row's hash."""
    links = dict(db.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', (table,)))
    defaults = dict(db.execute("SELECT name, dflt_value FROM pragma_table_info(?)", (table,)))
    defaults = {
        name: db.execute(f"SELECT {value or 'NULL'}").fetchone()[0] for name, value in defaults.items()
    }
    for values in db.execute('SELECT * FROM "{}"'.format(table.replace('"', '""'))):
        row = _changed(zip(defaults, values, strict=True), defaults)
        number = row.pop("id", None)
        for name, value in list(row.items()):
            if f"{table}.{name}" in NOT_RESULTS:
                del row[name]
            elif name in links:
                row[name] = hashes[links[name]].get(value, value)
            elif (table, name) == ("calls", "messages"):
                row[name] = [(role, hashes["texts"].get(text)) for role, text in json.loads(value)]
        hashes[table][number] = _hash(row)
        yield hashes[table][number]


def _changed(values: Iterable[tuple[str, Any]], defaults: dict[str, Any]) -> dict[Any, Any]:
    return {name: value for name, value in values if value != defaults[name]}


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=bytes.hex).encode()).hexdigest()
