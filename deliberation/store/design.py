"""What an experiment is made of: its settings, models, tasks and runs, apart from any result."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from pydantic import TypeAdapter

from ..money.prices import Stated
from ..request import Run, Sampling
from ..tasks.task import Task
from .database import DamagedError


@dataclass
class Design:
    sampling: Sampling
    templates: dict[str, str]
    tasks: dict[str, Task] = field(default_factory=dict)
    # By name, each as experiment.toml gives it:
    task_sources: dict[str, str] = field(default_factory=dict)
    model_sources: dict[str, str] = field(default_factory=dict)
    base_urls: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Spending:
    """As the latest invocation left it."""

    budget: float | None = None
    batch: bool = False
    prices: dict[str, Stated] = field(default_factory=dict)  # by model


SPENDING = TypeAdapter(Spending)


def read_spending(db: sqlite3.Connection) -> Spending:
    row = db.execute("SELECT value FROM fixed WHERE name = 'spending'").fetchone()
    try:
        return SPENDING.validate_json(row[0]) if row else Spending()
    except ValueError:
        raise DamagedError("its budget cannot be read") from None


def read_design(db: sqlite3.Connection) -> Design:
    try:
        return _read_design(db)
    except (ValueError, KeyError, TypeError):
        raise DamagedError("its settings or tasks cannot be read") from None


def _read_design(db: sqlite3.Connection) -> Design:
    fixed = {name: json.loads(value) for name, value in db.execute("SELECT name, value FROM fixed")}
    design = Design(Sampling(**fixed["sampling"]), fixed["templates"])
    for name, source, snapshot in db.execute("SELECT name, source, snapshot FROM tasks ORDER BY name"):
        design.tasks[name] = Task.model_validate_json(snapshot)
        design.task_sources[name] = source
    for name, source, base_url in db.execute("SELECT name, source, base_url FROM models ORDER BY name"):
        design.model_sources[name] = source
        design.base_urls[name] = base_url
    return design


def models_asked(db: sqlite3.Connection) -> set[str]:
    """Those with a call that is answered, or on its way in a batch."""
    query = "SELECT model FROM calls UNION SELECT model FROM holds WHERE batch NOT NULL"
    return {name for (name,) in db.execute(query)}


def write_design(
    db: sqlite3.Connection, design: Design, spending: Spending, runs: Iterable[Run], models: list[str]
) -> None:
    """Register the runs that are asked for now, of the given models, all at once or not at all.

    A model that never answered and is no longer asked for is dropped, so that a mistyped name leaves
    no trace. So is everything, if nothing was ever answered.
    """
    with db:
        asked = models_asked(db)
        if not asked:
            for table in ("runs", "tasks", "models"):
                db.execute(f"DELETE FROM {table}")
        fixed = {"sampling": asdict(design.sampling), "templates": design.templates}
        fixed["spending"] = SPENDING.dump_python(spending, mode="json")
        db.executemany("REPLACE INTO fixed VALUES (?, ?)", [(k, json.dumps(v)) for k, v in fixed.items()])
        db.executemany(
            "REPLACE INTO tasks VALUES (?, ?, ?)",
            [
                (name, design.task_sources[name], task.model_dump_json())
                for name, task in design.tasks.items()
            ],
        )
        db.executemany(
            "REPLACE INTO models VALUES (?, ?, ?)",
            [(name, source, design.base_urls[name]) for name, source in design.model_sources.items()],
        )
        db.executemany(
            "INSERT OR IGNORE INTO runs (model, task, condition, replicate) VALUES (?, ?, ?, ?)",
            (run.identity for run in runs),
        )
        for name in design.model_sources.keys() - asked - set(models):
            db.execute("DELETE FROM runs WHERE model = ?", (name,))
            db.execute("DELETE FROM models WHERE name = ?", (name,))
        db.execute("DELETE FROM tasks WHERE name NOT IN (SELECT task FROM runs)")


def read_extent(db: sqlite3.Connection) -> tuple[list[str], int]:
    """The conditions, in the order that they were first asked for, and the number of replicates."""
    rows = db.execute("SELECT condition, max(replicate) FROM runs GROUP BY 1 ORDER BY min(id)").fetchall()
    return [label for label, _ in rows], 1 + max(last for _, last in rows)
