"""One of a foraging study's evaluation episodes, as a GIF."""

from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...rl.foraging import folder
from ...rl.foraging.checkpoint import Checkpoint
from ...rl.foraging.modes import MODES, PAPER_MODES
from .gates import packed, read_modes


class Film(NamedTuple):
    path: Path
    title: str
    deliveries: int
    population: int


def film(
    path: Path, out: Path | None, task: str | None, mode: str | None, seed: int | None, episode: int | None
) -> Film:
    """By default it takes Hard, ADAPTIVE, the lowest seed, and an episode with the field on."""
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

    from ...rl.foraging import jobs
    from ...rl.foraging.viewer import animate

    states = jobs.film(checkpoint, episode, manifest.steps, packed(modes))
    title = f"{run.task.title()}, {run.mode}, seed {run.seed}, {checkpoint.steps:,} steps"
    out = out or path / f"{run}-episode-{episode}.gif"
    folder.write(out, animate(checkpoint.settings, states, title, run.mode))
    return Film(out, title, int(states.deliveries[-1]), int(states.agents.alive[-1].sum()))


def _first_with_the_field_on(checkpoint: Checkpoint) -> int:
    log = checkpoint.episodes
    return int(log["gate_open"][log["steps"] == checkpoint.steps].argmax()) if checkpoint.evaluated else 0
