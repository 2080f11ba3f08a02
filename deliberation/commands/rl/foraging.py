"""Conducting a foraging study. JAX is imported only when it is needed, so that refusals are quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import InputError
from ...progress import progress_bar
from ...rl.foraging import folder, tables
from ...rl.foraging.admission import Admitted, Request, admit
from ...rl.foraging.checkpoint import Run
from ...rl.foraging.settings import preset
from ...rl.foraging.workers import Place
from ...text import Notify, count
from .foraging_report import Report, publish, require_own_outputs
from .gates import packed, read_modes

if TYPE_CHECKING:
    from ...rl.foraging.forecast import Forecast

LOG_EVERY = 60  # seconds


@dataclass(frozen=True)
class Plan:
    request: Request
    gates: Mapping[str, bytes]

    def in_words(self, admitted: Admitted) -> str:
        runs = self.request.runs
        settings = admitted.manifest.tasks[runs[0].task]
        updates = settings.updates_in(self.request.steps)
        return (
            f"{count(len(runs), 'run')} of {updates * settings.steps_per_update:,} steps "
            f"({count(updates, 'update')}); {len(runs) - len(admitted.pending)} finished already."
        )


def plan(
    out: Path,
    tasks: Sequence[str],
    typed_modes: Sequence[str],
    seeds: range,
    steps: int,
    overrides: Mapping[str, Any],
    needs_policies: bool = False,
) -> Plan:
    """Runs go seed by seed, so that a study which is cut short has the same seeds for every mode."""
    require_own_outputs(out)
    modes = read_modes(typed_modes, out, preset(tasks[0], overrides))
    runs = [Run(task, mode, seed) for seed in seeds for task in tasks for mode in modes]
    stored = {name: gate.stored for name, gate in modes.items() if gate}
    return Plan(Request(out, runs, steps, overrides, stored, needs_policies), packed(modes))


def dry_run(plan: Plan) -> tuple[Admitted, "Forecast | None"]:
    admitted = admit(plan.request)
    if not admitted.pending:
        return admitted, None
    from ...rl.foraging.forecast import forecast

    return admitted, forecast(admitted.pending, plan.request.steps)


def conduct(plan: Plan, place: Place, notify: Notify) -> Report:
    out = plan.request.folder
    if not (out / folder.MANIFEST).exists():
        admit(plan.request)  # before the lock, so that a refusal leaves nothing in a folder that is not ours
    with folder.sole_writer(out):
        admitted = admit(plan.request)
        folder.write_manifest(out, admitted.manifest)
        try:
            _train(plan, admitted, place, notify)
        finally:
            different = tables.add_checkpoints(out, admitted.checkpoints.values())
        if different:
            notify(
                f"The tables keep their earlier rows for {count(len(different), 'run')} whose checkpoint has "
                f"other numbers, such as {different[0]}. Another processor or release trains differently."
            )
        if short := admitted.short:
            notify(
                f"The folder also holds {count(len(short), 'run')} short of these steps, such as {short[0]}."
            )
        return publish(out)


def _train(plan: Plan, admitted: Admitted, place: Place, notify: Notify) -> None:
    from ...rl.foraging.study import train

    request, pending = plan.request, admitted.pending
    updates = {checkpoint.run: checkpoint.updates for checkpoint in pending}
    left = sum(each.settings.updates_in(request.steps) - each.updates for each in pending)
    done = len(request.runs) - len(pending)
    with place.workers(len(pending), notify) as workers, progress_bar("Training", left, LOG_EVERY) as bar:
        notify(plan.in_words(admitted))
        for checkpoint in train(request.folder, pending, request.steps, plan.gates, workers):
            admitted.checkpoints[run := checkpoint.run] = checkpoint
            bar.step(checkpoint.updates - updates[run])
            updates[run] = checkpoint.updates
            if checkpoint.finished(request.steps):
                done += 1
                notify(f"Finished {run} ({done} of {len(request.runs)}).")


def time_field(path: Path, at: Sequence[int] | None, place: Place, notify: Notify) -> Report:
    """The timing ablation, for every finished run that has its checkpoint."""
    folder.read_manifest(path)  # before the lock, which would make a mistyped folder
    require_own_outputs(path)
    with folder.sole_writer(path):
        manifest = folder.read_manifest(path)
        checkpoints = folder.read_checkpoints(path, manifest)
        trained = [checkpoint for checkpoint in checkpoints.values() if checkpoint.finished(manifest.steps)]
        if not trained:
            raise InputError(f"{path} holds no finished run's checkpoint. Finish its training first.")
        from ...rl.foraging import study

        ticks = study.timing_ticks(path, trained, at)
        if others := len({*tables.last_evaluations(path, manifest.tasks), *checkpoints}) - len(trained):
            notify(f"Leaving out {count(others, 'run')}: a run must be finished, and have its checkpoint.")
        tables.add_checkpoints(path, checkpoints.values())
        with (
            place.workers(len(trained), notify) as workers,
            progress_bar("Evaluating", len(trained), LOG_EVERY) as bar,
        ):
            study.time_field(path, trained, ticks, workers, bar.step)
        return publish(path)


def report(path: Path) -> Report:
    folder.read_manifest(path)  # before the lock, which would make a mistyped folder
    require_own_outputs(path)
    with folder.sole_writer(path):
        return publish(path)
