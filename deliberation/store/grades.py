"""What each patch came to under its task's tests."""

import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from ..tasks.code.patch import Grade
from ..text import one_line

MAX_CAUSE = 500  # characters. A patch can choose its own last words


class Grading(NamedTuple):
    """How all of one task's patches were graded, as two hashes."""

    tests: str
    settings: str  # the interpreter and the limits


def read_grades(db: sqlite3.Connection) -> tuple[dict[str, Grading], dict[int, dict[int, Grade]]]:
    """How each task was graded, and each grade by its run and seat."""
    gradings = {task: Grading(*rest) for task, *rest in db.execute("SELECT * FROM gradings")}
    grades: dict[int, dict[int, Grade]] = {}
    for run, seat, passed, cause in db.execute("SELECT run, seat, passed, cause FROM grades ORDER BY 1, 2"):
        grades.setdefault(run, {})[seat] = Grade(bool(passed), cause)
    return gradings, grades


def start_grading(db: sqlite3.Connection, task: str, grading: Grading) -> None:
    """Drop the task's earlier grades, so that two ways of grading never mix."""
    with db:
        db.execute("DELETE FROM grades WHERE run IN (SELECT id FROM runs WHERE task = ?)", (task,))
        db.execute("REPLACE INTO gradings VALUES (?, ?, ?)", (task, *grading))


def write_grades(db: sqlite3.Connection, run: int, grades: Mapping[int, Grade]) -> None:
    """Store the grades of all of a run's seats at once."""
    rows = [
        (run, seat, passed, cause and one_line(cause)[:MAX_CAUSE]) for seat, (passed, cause) in grades.items()
    ]
    with db:
        db.executemany("REPLACE INTO grades VALUES (?, ?, ?, ?)", rows)
