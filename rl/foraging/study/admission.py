"""Whether runs may join a folder's study: only if they can be compared with those that it holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....errors import InputError
from ..learning.checkpoint import Checkpoint, Run
from ..settings import BUILT_IN, PAPER_MODES, Settings, preset, schedule
from . import tables
from .folder import FORMAT, MANIFEST, Manifest, StoredGate, read_checkpoints, read_manifest


@dataclass(frozen=True)
class Request:
    folder: Path
    runs: Sequence[Run]
    steps: int
    overrides: Mapping[str, Any]
    gates: Mapping[str, StoredGate] = field(default_factory=dict)
    needs_policies: bool = False  # if so, a run is not finished by rows alone: it needs its checkpoint


@dataclass(frozen=True)
class Admitted:
    manifest: Manifest  # as it will be with these runs
    checkpoints: dict[Run, Checkpoint]  # all that the folder has
    pending: list[Checkpoint]  # the runs asked for that are not finished
    short: list[Run]  # the folder's other runs that are not finished


def admit(request: Request) -> Admitted:
    """Check a request against its folder, and say what is left to train. It writes nothing."""
    folder, steps = request.folder, request.steps
    asked = {run.task: preset(run.task, request.overrides) for run in request.runs}
    manifest = Manifest(
        format=FORMAT,
        steps=steps,
        overrides=dict(request.overrides),
        tasks={**asked},
        gates={**request.gates},
    )
    earlier = read_manifest(folder) if (folder / MANIFEST).exists() else manifest
    checkpoints = read_checkpoints(folder, earlier)
    if earlier is manifest and not checkpoints:
        tables.require_none(folder)
    evaluated = tables.last_evaluations(folder, earlier.tasks)
    reached = evaluated | {run: max(each.steps, evaluated.get(run, 0)) for run, each in checkpoints.items()}
    if reached:
        for task, settings in asked.items():
            _require_same(folder, preset(task, earlier.overrides), settings)
        manifest.tasks |= earlier.tasks
        manifest.gates = earlier.gates | manifest.gates
    for name in {run.mode for run in reached} & request.gates.keys():
        earlier.require_same_gate(name, request.gates[name])
    for run, done in reached.items():
        if earlier is manifest and run.mode not in PAPER_MODES:
            raise InputError(
                f"{folder} holds {run}, but no {MANIFEST} to say how it was trained. Restore that."
            )
        _require_length(folder, earlier, run, done, steps)
    _require_possible(manifest, request.runs)

    def finished(run: Run) -> bool:
        settings = manifest.tasks[run.task]
        by_rows = evaluated.get(run) == settings.updates_in(steps) * settings.steps_per_update
        if run in checkpoints:
            return checkpoints[run].finished(steps)
        return by_rows and not (request.needs_policies and run in request.runs)

    pending = [
        checkpoints.get(run) or Checkpoint(run, manifest.tasks[run.task])
        for run in request.runs
        if not finished(run)
    ]
    short = [run for run in sorted(reached.keys() - set(request.runs)) if not finished(run)]
    return Admitted(manifest, checkpoints, pending, short)


def _require_same(folder: Path, stored: Settings, asked: Settings) -> None:
    differences = [
        f"{name} = {value}, not {getattr(asked, name)}"
        for name, value in stored
        if value != getattr(asked, name)
    ]
    if differences:
        more = f" (and {len(differences) - 3} more)" if len(differences) > 3 else ""
        raise InputError(
            f"{folder} was trained with {'; '.join(differences[:3])}{more}. "
            "Pass the same --config, or use another folder."
        )


def _require_length(folder: Path, earlier: Manifest, run: Run, done: int, steps: int) -> None:
    settings = earlier.tasks[run.task]
    if done > settings.updates_in(steps) * settings.steps_per_update:
        raise InputError(
            f"{folder} has trained {run} for {done:,} steps, and cannot go back. "
            f"Pass --steps {earlier.steps} or more, or use another folder."
        )
    if settings.updates_in(steps) == settings.updates_in(earlier.steps):
        return
    if own := earlier.gates.get(run.mode):
        reads_progress = own.reads_progress
    else:
        reads_progress = bool(BUILT_IN.fullmatch(run.mode) and schedule(settings, run.mode).progress)
    if reads_progress:
        raise InputError(
            f"{folder} holds {run.mode}, whose gate goes by the share of training that is done, so the "
            f"study's length cannot change. Pass --steps {earlier.steps}, or use another folder."
        )


def _require_possible(manifest: Manifest, runs: Iterable[Run]) -> None:
    """Refuse a mode that would never turn the field on, and so be ALWAYS_OFF by another name."""
    for task, mode in {run[:2] for run in runs if run.mode not in (*manifest.gates, "ALWAYS_OFF")}:
        settings = manifest.tasks[task]
        opening, updates = schedule(settings, mode), settings.updates_in(manifest.steps)
        if opening.tick >= settings.ticks:
            raise InputError(f"{mode} is past an episode's last tick, which is {settings.ticks - 1}.")
        if opening.progress > (updates - 1) / updates:
            raise InputError(f"{mode} would not switch within {manifest.steps:,} steps. Raise --steps.")
