"""Putting the runs of several folders into one table, without mixing what differs or counting twice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from .errors import InputError
from .experiment import runs_table
from .store.facts import Facts
from .tasks.task import Task


def pooled_runs(experiments: Sequence[Facts]) -> pd.DataFrame:
    """Other seeds add replicates. A model run under other settings is listed as another model."""
    _require_same_tasks(experiments)
    labels = _model_labels(experiments)
    tables = []
    for number, facts in enumerate(experiments):
        table = runs_table(facts)
        tables.append(table.assign(model=table["model"].map(labels[number]), experiment=number))
    runs = pd.concat(tables, ignore_index=True)
    identity = ["model", "task", "condition", "seed", "replicate"]
    if len(twice := runs[runs.duplicated(identity, keep=False)].sort_values(identity, kind="stable")):
        first, second = (experiments[number].folder for number in twice["experiment"].iloc[:2])
        raise InputError(
            f"{first} and {second} both hold {twice['run'].iloc[0]} with the same seed, so it would count "
            "twice. Give one of them. For fresh replicates, run with another --seed."
        )
    return runs


def _require_same_tasks(experiments: Sequence[Facts]) -> None:
    by_name: dict[str, tuple[Task, Facts]] = {}
    by_content: dict[str, str] = {}
    for facts in experiments:
        for task in facts.design.tasks.values():
            other, where = by_name.setdefault(task.name, (task, facts))
            if _meaning(other) != _meaning(task):
                raise InputError(
                    f"task {task.name} differs between {where.folder} and {facts.folder}. Analyse them apart."
                )
            if (name := by_content.setdefault(task.fingerprint, task.name)) != task.name:
                raise InputError(f"tasks {name} and {task.name} have the same content. Analyse them apart.")


def _meaning(task: Task) -> tuple[object, ...]:
    return task.fingerprint, set(task.truth), set(task.decoys)


def _model_labels(experiments: Sequence[Facts]) -> list[dict[str, str]]:
    """For each experiment, its models' names with whatever tells them from their namesakes elsewhere."""
    prompts = [facts.design.templates for facts in experiments]
    settings: dict[str, dict[int, dict[str, object]]] = defaultdict(dict)
    for number, facts in enumerate(experiments):
        own = asdict(facts.design.sampling) | {"seed": None, "prompts": prompts.index(prompts[number]) + 1}
        for model in facts.design.model_sources:
            settings[model][number] = own
    labels: list[dict[str, str]] = [{} for _ in experiments]
    for model, uses in settings.items():
        for number, own in uses.items():
            differing = [name for name in own if any(other[name] != own[name] for other in uses.values())]
            marks = [f"{name}={'unset' if own[name] is None else own[name]}".lower() for name in differing]
            labels[number][model] = f"{model} ({', '.join(marks)})" if marks else model
    return labels
