"""`deliberate rl`: the reinforcement-learning experiments."""

import typer

from . import report, signal, study, timing, train, watch

app = typer.Typer(help="Train RL agents with and without a channel, and compare them.")
app.command()(train.train)
app.command()(study.study)
app.command()(timing.timing)
app.command()(watch.watch)
app.command()(report.report)
app.command()(signal.signal)
