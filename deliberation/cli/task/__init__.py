"""`deliberate task`: listing, showing, checking and making tasks."""

import typer

from .inspect import check, list_tasks, show
from .new import new, swe_bench

app = typer.Typer(help="List, show, check and make tasks.")
app.command("list")(list_tasks)
app.command()(show)
app.command()(check)
app.command()(new)
app.command("swe-bench")(swe_bench)
