"""`deliberate power`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from . import options
from .options import option

MOST_TASKS = 200
LIMITS: dict[str, tuple[float, float]] = {
    "effect": (-1, 1),
    "baseline": (0, 1),
    "accuracy": (0, 1),
    "spread": (0, 3),
    "doubt": (0, 1),
}
LIMITS |= {"power": (0.1, 0.99), "reply-tokens": (1, 64_000), "tasks": (1, MOST_TASKS)}


def power(
    effect: Annotated[
        float | None,
        option("X", "The change in capture from NEVER to ALWAYS. A fall is negative. Default: 0.2."),
    ] = None,
    baseline: Annotated[
        float | None, option("X", "Capture under NEVER. Default: the pilot's, or 0.1.")
    ] = None,
    accuracy: Annotated[
        float | None, option("X", "For --budget: accuracy under NEVER. Default: the pilot's, or 0.5.")
    ] = None,
    tasks: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Decoy tasks. Repeatable. Default: 1, 6, 12 and 24.")
    ] = None,
    model: Annotated[
        str | None, option("M", "Give dollars too, on this model. Default: the pilot's.")
    ] = None,
    budget: Annotated[
        str | None, option("USD", "Say what this much can detect, and how to spend it.")
    ] = None,
    pilot: Annotated[Path | None, option("DIR", "Take rates, tasks and tokens from this experiment.")] = None,
    batch: options.Batch = None,
    price: options.Prices = None,
    reply_tokens: Annotated[int | None, option("N", "A reply's mean length, thinking included.")] = None,
    spread: Annotated[
        float, typer.Option(metavar="SD", help="How much tasks differ, on the logit scale.")
    ] = 0.5,
    doubt: Annotated[
        float,
        typer.Option(metavar="X", help="The chance a round that a seat thinks afresh. More weakens pairing."),
    ] = 0.1,
    wanted: Annotated[float, typer.Option("--power", metavar="X", help="The chance of finding it.")] = 0.8,
    seed: Annotated[int, typer.Option(metavar="N", min=0)] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say what it takes to detect an effect, and what a budget can detect.

    The answer comes from simulated teams. Rates are fractions: 0.2 is twenty points.
    """
    counts = tasks or [1, 6, 12, 24]
    given = {"effect": effect, "baseline": baseline, "accuracy": accuracy, "spread": spread, "doubt": doubt}
    given |= {"power": wanted, "reply-tokens": reply_tokens}
    for name, value in [*given.items(), *(("tasks", n) for n in counts)]:
        least, most = LIMITS[name]
        if value is not None and not least <= value <= most:
            raise InputError(f"--{name} {value:g} must be from {least:,} to {most:,}.")
    if effect is not None and abs(effect) < 0.01:
        raise InputError(f"--effect {effect:g} is too small. Give a rise or a fall of at least 0.01.")
    if accuracy is not None and budget is None:
        raise InputError(
            "--accuracy is for --budget. To size a change in accuracy, give its rate as --baseline."
        )
    from ..commands.power.plan import Money, Question, document
    from .display.power import print_power
    from .terminal import note

    question = Question(effect, baseline, accuracy, counts, spread, doubt, wanted, seed)
    money = Money(model, budget, bool(batch), price or [], reply_tokens)
    found = document(question, money, pilot, lambda line: note(f"note: {line}"))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print_power(found)
