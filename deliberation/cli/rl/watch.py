"""`deliberate rl watch`."""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import InputError
from . import options


def watch(
    path: options.Folder,
    out: Annotated[Path | None, typer.Option(metavar="FILE.gif", help="By default, in DIR.")] = None,
    task: Annotated[str | None, typer.Option(metavar="T", help="By default, hard if DIR has it.")] = None,
    mode: Annotated[str | None, typer.Option(metavar="M", help="By default, ADAPTIVE if DIR has it.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="By default, the lowest.")] = None,
    episode: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="As in episodes.csv. By default, the first with the field on."),
    ] = None,
) -> None:
    """Animate an episode: agents, food, trails and the gate."""
    from ...rl.foraging import folder
    from ...rl.foraging.settings import MODES, PRESETS
    from ..terminal import say

    if out and (out.suffix.lower() != ".gif" or out.is_dir()):
        raise InputError(f"--out {out} should name a file that ends in .gif.")
    tasks = options.read_names("task", [task] if task else None, PRESETS)
    modes = options.read_names("mode", [mode] if mode else None, MODES)
    checkpoints = folder.read_checkpoints(path, folder.read_manifest(path))
    if not checkpoints:
        raise InputError(f"{path} holds no checkpoint. Train a policy with `deliberate rl train`.")
    runs = [
        run for run in checkpoints if run.task in tasks and run.mode in modes and seed in (None, run.seed)
    ]
    if not runs:
        raise InputError(f"{path} holds no such run. Its runs are listed in {path / folder.CHECKPOINTS}.")
    run = min(runs, key=lambda run: (run.task != "hard", -MODES.index(run.mode), run.seed))
    checkpoint = checkpoints[run]
    if episode is None:
        log = checkpoint.episodes
        episode = (
            int(log["gate_open"][log["steps"] == checkpoint.steps].argmax()) if checkpoint.evaluated else 0
        )
    if episode >= (episodes := checkpoint.settings.evaluation_episodes):
        raise InputError(f"--episode {episode} is past the last evaluation episode, which is {episodes - 1}.")
    out = out or path / f"{run}-episode-{episode}.gif"
    out.parent.mkdir(parents=True, exist_ok=True)

    from ...rl.foraging.jobs import film
    from ...rl.foraging.viewer import animate

    states = film(checkpoint, episode)
    title = f"{run.task.title()}, {run.mode}, seed {run.seed}, {checkpoint.steps:,} steps"
    out.write_bytes(animate(checkpoint.settings, states, title, run.mode))
    say(f"{title}: {states.deliveries[-1]} deliveries, and {states.agents.alive[-1].sum()} alive at the end.")
    say(f"Wrote {out}")
