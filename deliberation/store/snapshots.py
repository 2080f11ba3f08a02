"""Keeping tasks so that those from one repository share the files that they have in common.

A snapshot is the task as JSON. In a large one, each file and each file's part of the outline is the id of a
row of `texts`, under the key "shared". A small one is whole. One that names no family is code.
"""

import json
import sqlite3
from itertools import groupby

from ..tasks.questions.task import QuestionTask
from ..tasks.task import Task, file_of
from .database import keep_text

CLASSES: dict[str, type[Task]] = {"code": Task, "questions": QuestionTask}
SMALL = 20_000  # characters of source


def pack(db: sqlite3.Connection, task: Task) -> str:
    if sum(map(len, task.files.values())) <= SMALL:
        return task.model_dump_json()
    parts = (json.dumps(list(part)) for _, part in groupby(task.outline, file_of))
    shared = {
        "files": {name: keep_text(db, text) for name, text in task.files.items()},
        "outline": [keep_text(db, part) for part in parts],
    }
    return json.dumps(task.model_dump(mode="json", exclude=set(shared)) | {"shared": shared})


def unpack(db: sqlite3.Connection, snapshot: str) -> Task:
    values = dict(json.loads(snapshot))
    if shared := values.pop("shared", None):
        values["files"] = {name: _text(db, row) for name, row in dict(shared["files"]).items()}
        values["outline"] = [location for row in shared["outline"] for location in json.loads(_text(db, row))]
    return CLASSES[values.get("family", "code")].model_validate(values)


def _text(db: sqlite3.Connection, row: int) -> str:
    [(text,)] = db.execute("SELECT text FROM texts WHERE id = ?", (row,))
    return str(text)
