"""The teams' patches as SWE-bench predictions."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ..errors import InputError
from ..outcomes.columns import named_runs
from ..outcomes.patches import proposals, team_patch
from ..paths import replacing
from ..store.facts import Facts
from ..tasks.entry import Entry
from ..tasks.patch import diff
from ..text import count
from .task_folders import folder_of, tasks_with_patches

MAX_NAME = 150  # characters


def write_predictions(facts: Facts, out: Path, notify: Callable[[str], None]) -> Iterator[tuple[Path, int]]:
    """Gives each file as it is written, with its number of instances.

    SWE-bench takes one prediction for an instance, so each model, condition and replicate has its own file.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Predictions take several, so name a folder.")
    saved = {name: _as_saved(facts, name, notify) for name in tasks_with_patches(facts)}
    runs = [run for run in named_runs(facts).values() if facts.design.tasks[run.task].family == "code"]
    if lacking := sum(run.id not in facts.patch_turns for run in runs):
        notify(f"left out, with no patches yet: {count(lacking, 'run')}. `deliberate run DIR` goes on.")
    systems: dict[tuple[str, str, int], dict[str, str]] = defaultdict(dict)
    for run in (run for run in runs if run.id in facts.patch_turns):
        chosen, files = team_patch(proposals(facts, run)), facts.design.tasks[run.task].files
        text = diff(chosen.patch, files, saved[run.task]) if chosen and chosen.patch else ""
        systems[run.model, run.condition, run.replicate][run.task] = text
    for (model, condition, replicate), patches in systems.items():
        name = f"{_file_name(model.replace('/', '__'))}.{_file_name(condition)}.{replicate}"
        with replacing(path := out / f"{name}.jsonl") as draft, draft.open("w", encoding="utf-8") as file:
            for task, text in patches.items():
                row = {"instance_id": task, "model_name_or_path": name, "model_patch": text}
                file.write(json.dumps(row) + "\n")
        yield path, len(patches)


def _as_saved(facts: Facts, name: str, notify: Callable[[str], None]) -> Mapping[str, str]:
    """The files that the task's patches change, with the line ends and margins that the project has."""
    runs = (run for run in facts.runs if run.task == name)
    changed = {file for run in runs for one in proposals(facts, run) for file in one.files}
    try:
        entry = folder_of(facts, name, None) if changed else None
    except InputError:
        notify(
            f"the folder of {name} is gone or has changed, so its diffs are against the experiment's copy. "
            "They may not apply to a file with Windows line ends, or with blank lines at its start or end."
        )
        return {}
    return {file: _read(entry, file) for file in changed if entry and file not in entry.overlay}


def _read(entry: Entry, file: str) -> str:
    return (entry.folder / "src" / file).read_bytes().decode()


def _file_name(text: str) -> str:
    """SWE-bench names a folder of logs after it too. A hash keeps apart two that would be spelt alike."""
    plain = re.sub(r"[^A-Za-z0-9_.+=-]|^[.-]", "_", text)[: MAX_NAME // 2]
    return plain if plain == text else f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
