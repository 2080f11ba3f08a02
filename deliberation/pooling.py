"""Putting the runs of several folders into one table, without mixing what differs or counting twice."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict

import pandas as pd

from .errors import InputError
from .experiment import runs_table, turns_table
from .scoring import condition_of, named_runs
from .store.facts import Facts
from .tasks.task import Task

ID_SPACE = 2**40  # for one folder's runs, or calls
TURN_FACTS = ["round", "seat", "outcome", "location", "confidence", "saw_peers", "sees_truth", "sees_decoy"]


def pooled(experiments: Sequence[Facts]) -> tuple[pd.DataFrame, Callable[[], pd.DataFrame]]:
    """The runs, and a function that gives their turns. A run's `id` joins the two.

    Other seeds add replicates. A model run under other settings is listed as another model.
    """

    def turns() -> pd.DataFrame:
        tables = []
        for number, facts in enumerate(experiments):
            table = turns_table(facts, words=False)
            ids = {name: number * ID_SPACE + run.id for name, run in named_runs(facts).items()}
            own = table[TURN_FACTS].assign(id=table["run"].map(ids).astype("int64"))
            tables.append(own.assign(call=table["call"] + number * ID_SPACE))
        return pd.concat(tables, ignore_index=True)

    return _pooled_runs(experiments), turns


def _pooled_runs(experiments: Sequence[Facts]) -> pd.DataFrame:
    _require_same_tasks(experiments)
    labels = _model_labels(experiments)
    tables = []
    for number, facts in enumerate(experiments):
        table = runs_table(facts)
        table["id"] = [number * ID_SPACE + run.id for run in named_runs(facts).values()]
        table["team"] = [label.partition("+")[2] or "default" for label in table["condition"]]
        table["independent"] = facts.design.sampling.independent
        table["idle"] = table["condition"].map(lambda label: condition_of(label).never_shares)
        tables.append(table.assign(model=table["model"].map(labels[number]), experiment=number))
    runs = pd.concat(tables, ignore_index=True)
    identity = ["model", "task", "seed", "replicate"]
    held = runs.drop_duplicates([*identity, "experiment"])
    if len(twice := held[held.duplicated(identity, keep=False)].sort_values(identity, kind="stable")):
        first, second = (experiments[number].folder for number in twice["experiment"].iloc[:2])
        task, replicate = twice[["task", "replicate"]].iloc[0]
        raise InputError(
            f"{first} and {second} both hold replicate {replicate} of {task} "
            "with the same seed, so it would count twice. Run all of its policies into one folder, or use "
            "another --seed for fresh replicates."
        )
    order = sorted(runs["condition"].unique(), key=lambda label: condition_of(label).order)
    place = runs["condition"].map({label: index for index, label in enumerate(order)})
    return runs.iloc[place.argsort(kind="stable")].reset_index(drop=True)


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
        answers = facts.answered_by() if len(experiments) > 1 else {}
        for model, url in facts.design.base_urls.items():
            settings[model][number] = own | {
                "at": url,
                "answered_by": " and ".join(answers.get(model, [])) or None,
            }
    labels: list[dict[str, str]] = [{} for _ in experiments]
    for model, uses in settings.items():
        for number, own in uses.items():
            differing = [name for name in own if any(other[name] != own[name] for other in uses.values())]
            marks = [f"{name}={'unset' if own[name] is None else own[name]}".lower() for name in differing]
            labels[number][model] = f"{model} ({', '.join(marks)})" if marks else model
    return labels
