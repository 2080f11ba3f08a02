"""experiment.toml: a config that remakes, or goes on with, everything in its folder."""

import sqlite3
from pathlib import Path
from typing import Any

import tomli_w

from .condition import parse_condition
from .config import FILE
from .errors import InputError
from .store.database import FILE as STORE
from .store.design import read_design, read_extent, read_spending

HEADER = "# Written by `deliberate run`. To go on with this experiment, run: deliberate run THIS_FOLDER\n"


def require_ours(folder: Path) -> None:
    path = folder / FILE
    if (
        path.is_file()
        and not (folder / STORE).exists()
        and not path.read_bytes().startswith(HEADER[:30].encode())
    ):
        raise InputError(f"{path} is your own file, and a run would replace it. Choose another --out.")


def write_resolved(db: sqlite3.Connection, folder: Path) -> None:
    design = read_design(db)
    labels, replicates = read_extent(db)
    conditions = [parse_condition(label) for label in labels]
    values: dict[str, Any] = {
        "models": list(design.model_sources.values()),
        "tasks": list(design.task_sources.values()),
        "policies": labels,
        "replicates": replicates,
    }
    if len({condition.team for condition in conditions}) == 1:
        values |= {"policies": [condition.policy_label for condition in conditions]} | vars(
            conditions[0].team
        )
    values |= {name: value for name, value in vars(design.sampling).items() if value is not None}
    spending = read_spending(db)
    if spending.budget is not None:
        values["budget"] = spending.budget
    if spending.batch:
        values["batch"] = True
    if spending.prices:
        values["prices"] = {name: one.model_dump(exclude_none=True) for name, one in spending.prices.items()}
    # By model, so that a key meant for one provider never goes to another's address.
    if urls := {design.model_sources[name]: url for name, url in design.base_urls.items() if url}:
        values["base_url"] = urls
    partial = folder / f".{FILE}"
    partial.write_text(HEADER + tomli_w.dumps(values), encoding="utf-8")
    partial.replace(folder / FILE)
