"""Conducting a foraging study, and filming one of its episodes.

JAX is imported only when it is needed, so that refusals are quick.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import InputError
from ...progress import progress_bar
from ...rl.foraging.learning.checkpoint import Checkpoint, Run
from ...rl.foraging.settings import MODES, PAPER_MODES, preset
from ...rl.foraging.study import folder, tables
from ...rl.foraging.study.admission import Admitted, Request, admit
from ...rl.foraging.study.workers import Place
from ...text import Notify, count
from . import require_jax
from .foraging_report import Report, publish, require_own_outputs
from .gates import packed, read_modes

if TYPE_CHECKING:
    from ...rl.foraging.study.forecast import Forecast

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
    """The runs to train. They go seed by seed, so that a study which is cut short has each mode's seeds."""
    require_jax()
    require_own_outputs(out)
    modes = read_modes(typed_modes, out, preset(tasks[0], overrides))
    runs = [Run(task, mode, seed) for seed in seeds for task in tasks for mode in modes]
    stored = {name: gate.stored for name, gate in modes.items() if gate}
    return Plan(Request(out, runs, steps, overrides, stored, needs_policies), packed(modes))


def dry_run(plan: Plan) -> tuple[Admitted, "Forecast | None"]:
    admitted = admit(plan.request)
    if not admitted.pending:
        return admitted, None
    from ...rl.foraging.study.forecast import forecast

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
    from ...rl.foraging.study.running import train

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
    """Run the timing ablation, for every finished run that has its checkpoint."""
    require_jax()
    folder.read_manifest(path)  # before the lock, which would make a mistyped folder
    require_own_outputs(path)
    with folder.sole_writer(path):
        manifest = folder.read_manifest(path)
        checkpoints = folder.read_checkpoints(path, manifest)
        trained = [checkpoint for checkpoint in checkpoints.values() if checkpoint.finished(manifest.steps)]
        if not trained:
            raise InputError(f"{path} holds no finished run's checkpoint. Finish its training first.")
        from ...rl.foraging.study import running

        ticks = running.timing_ticks(path, trained, at)
        if others := len({*tables.last_evaluations(path, manifest.tasks), *checkpoints}) - len(trained):
            notify(f"Leaving out {count(others, 'run')}: a run must be finished, and have its checkpoint.")
        tables.add_checkpoints(path, checkpoints.values())
        with (
            place.workers(len(trained), notify) as workers,
            progress_bar("Evaluating", len(trained), LOG_EVERY) as bar,
        ):
            running.time_field(path, trained, ticks, workers, bar.step)
        return publish(path)


def report(path: Path) -> Report:
    folder.read_manifest(path)  # before the lock, which would make a mistyped folder
    require_own_outputs(path)
    with folder.sole_writer(path):
        return publish(path)


class Film(NamedTuple):
    path: Path
    title: str
    deliveries: int
    population: int


def film(
    path: Path, out: Path | None, task: str | None, mode: str | None, seed: int | None, episode: int | None
) -> Film:
    """Write an episode as a GIF. By default it is of Hard, ADAPTIVE, the lowest seed, with the field on."""
    require_jax()
    manifest = folder.read_manifest(path)
    world = next(iter(manifest.tasks.values()))
    modes = read_modes([mode], path, world) if mode else None
    checkpoints = folder.read_checkpoints(path, manifest)
    if not checkpoints:
        raise InputError(f"{path} holds no checkpoint. Train a policy with `deliberate rl train`.")
    runs = [
        run
        for run in checkpoints
        if task in (None, run.task) and seed in (None, run.seed) and (modes is None or run.mode in modes)
    ]
    if not runs:
        raise InputError(f"{path} holds no such run. Its runs are listed in {path / folder.CHECKPOINTS}.")
    rank = {name: place for place, name in enumerate([*reversed(PAPER_MODES), *MODES[len(PAPER_MODES) :]])}
    run = min(runs, key=lambda run: (run.task != "hard", rank.get(run.mode, len(rank)), run.mode, run.seed))
    modes = modes or read_modes([run.mode], path, world)
    if own := modes[run.mode]:
        manifest.require_same_gate(run.mode, own.stored)
    checkpoint = checkpoints[run]
    episode = _first_with_the_field_on(checkpoint) if episode is None else episode
    if episode >= (episodes := checkpoint.settings.evaluation_episodes):
        raise InputError(f"--episode {episode} is past the last evaluation episode, which is {episodes - 1}.")

    from ...rl.foraging.study import jobs
    from ...rl.foraging.world.viewer import animate

    states = jobs.film(checkpoint, episode, manifest.steps, packed(modes))
    title = f"{run.task.title()}, {run.mode}, seed {run.seed}, {checkpoint.steps:,} steps"
    out = out or path / f"{run}-episode-{episode}.gif"
    folder.write(out, animate(checkpoint.settings, states, title, run.mode))
    return Film(out, title, int(states.deliveries[-1]), int(states.agents.alive[-1].sum()))


def _first_with_the_field_on(checkpoint: Checkpoint) -> int:
    log = checkpoint.episodes
    return int(log["gate_open"][log["steps"] == checkpoint.steps].argmax()) if checkpoint.evaluated else 0
