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
    from ...commands.rl.foraging_film import film
    from ..terminal import say

    if out and (out.suffix.lower() != ".gif" or out.is_dir()):
        raise InputError(f"--out {out} should name a file that ends in .gif.")
    made = film(path, out, options.read_tasks([task])[0] if task else None, mode, seed, episode)
    say(f"{made.title}: {made.deliveries} deliveries, and {made.population} alive at the end.")
    say(f"Wrote {made.path}")
