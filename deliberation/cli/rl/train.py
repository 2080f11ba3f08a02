"""`deliberate rl train`."""

from typing import Annotated

import typer

from . import options
from .study import conduct


def train(
    out: options.Out,
    task: Annotated[str, typer.Option(metavar="easy|hard", help="The preset.")] = "hard",
    mode: Annotated[
        str, typer.Option("--mode", metavar="MODE", help="ALWAYS_OFF, ALWAYS_ON or ADAPTIVE.")
    ] = "ADAPTIVE",
    seed: Annotated[int, typer.Option(min=0, max=options.MAX_SEED, metavar="N")] = 0,
    steps: options.Steps = "10M",
    config: options.Config = None,
) -> None:
    """Train one foraging policy.

    Run it again to resume, or with more steps to train on. Runs with the same settings may share a folder.
    """
    conduct(out, [task], [mode], range(seed, seed + 1), steps, config)
