"""`deliberate rl`: the reinforcement-learning experiments."""

import typer

from .foraging import report, study, timing, train, watch
from .signal import signal

app = typer.Typer(help="Train RL agents with and without a channel, and compare them.")
for command in (train, study, timing, watch, report, signal):
    app.command()(command)
