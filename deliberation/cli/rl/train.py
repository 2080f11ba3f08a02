"""`deliberate rl train`."""

from typing import Annotated

import typer

from . import options
from .report import above_bar, show


def train(
    out: options.Out,
    task: Annotated[str, typer.Option(metavar="easy|hard", help="The preset.")] = "hard",
    mode: Annotated[str, typer.Option("--mode", metavar="MODE", help=options.MODES)] = "ADAPTIVE",
    seed: Annotated[int, typer.Option(min=0, max=options.MAX_SEED, metavar="N")] = 0,
    steps: options.Steps = "10M",
    config: options.Config = None,
) -> None:
    """Train one foraging policy.

    Run it again to resume, or with more steps to train on. Runs with the same settings may share a folder.
    """
    from ...commands.rl import foraging
    from ...rl.foraging.workers import Place

    tasks = options.read_tasks([task])
    length, overrides = options.read_steps(steps), options.read_overrides(config, tasks)
    plan = foraging.plan(out, tasks, [mode], range(seed, seed + 1), length, overrides, needs_policies=True)
    show(foraging.conduct(plan, Place(), above_bar), out, "outcomes", "contrasts", "controls")
