"""What `deliberate rl signal` prints."""

import json
from typing import Any

import pandas as pd

from ...analysis.signaling.summary import OUTCOMES, QUANTILES, READOUTS, distribution, percent, shares, show
from ...analysis.stats.intervals import Interval
from ...rl.signaling.settings import Game
from ...rl.signaling.training import Training
from ...text import count
from ..terminal import console, say, table

SETTING = ["concepts", "vocab", "lr", "episodes", "chance", "ceiling"]


def describe(game: Game) -> str:
    return f"{game.concepts} concepts, {count(game.vocab, 'symbol')}, learning rate {game.lr:g}"


def print_pair(final: pd.DataFrame, training: Training) -> None:
    """Print the code that one pair has learned, and its readouts."""
    game, row, readouts = training.game, final.iloc[0], training.readouts()
    sender, receiver = readouts.sender[0], readouts.receiver[0]
    code = []
    for concept, symbol in enumerate(sender.argmax(axis=1)):
        guess = receiver[symbol].argmax()
        code.append(
            [
                game.concept(concept),
                f"{game.symbol(symbol)} ({sender[concept, symbol]:.0%})",
                f"{game.concept(guess)} ({receiver[symbol, guess]:.0%})",
                percent(sender[concept] @ receiver[:, concept]),
            ]
        )
    say(f"{describe(game)}, seed {row['seed']}", "bold")
    console().print(table(["concept", "likeliest symbol", "likeliest guess at it", "gets through"], code, 3))
    say()
    say(f"{'Episodes':<19}{training.episodes:>7,}")
    for readout, label in READOUTS.items():
        unit = " bits" if readout.endswith("_bits") else ""
        say(f"{label:<19}{show(readout, row[readout]):>7}{unit}")
    say()
    print_outcome(final)


def print_outcome(final: pd.DataFrame) -> None:
    row = final.iloc[0]
    say(f"Outcome: {row['outcome']} ({OUTCOMES[row['outcome']]}).")
    say(_bounds(row))


def print_seeds(finals: pd.DataFrame) -> None:
    cells = [cell for _, cell in finals.groupby(["vocab", "lr"])]
    if len(cells) > 1:
        _print_sweep(cells)
    else:
        _print_distribution(finals)


def _print_distribution(seeds: pd.DataFrame) -> None:
    row = seeds.iloc[0]
    say(f"{describe(Game(row['concepts'], row['vocab'], row['lr']))}: {_extent(seeds)}", "bold")
    spread = []
    for (readout, label), values in zip(READOUTS.items(), distribution(seeds).to_numpy(), strict=True):
        heading = f"{label} (bits)" if readout.endswith("_bits") else label
        spread.append([heading, *(show(readout, value) for value in values)])
    console().print(table(["", "mean", *QUANTILES], spread))
    say()
    ends = []
    for outcome, share in shares(seeds).items():
        own = seeds["seed"][seeds["outcome"] == outcome]
        example = own.iloc[0] if len(own) else "-"
        ends.append([outcome, OUTCOMES[outcome], percent(share.value), _interval(share), example])
    console().print(table(["outcome", "", "share", "95% CI", "a seed"], ends, 2))
    say()
    say(_bounds(row))


def _print_sweep(cells: list[pd.DataFrame]) -> None:
    rows = []
    for seeds in cells:
        row, ended = seeds.iloc[0], shares(seeds)
        top, pooling = ended["perfect" if "perfect" in ended else "capped"], ended["pooling"]
        means = [show(name, seeds[name].mean()) for name in ("expected_success", "entropy_bits")]
        rows.append(
            [
                *(row["vocab"], f"{row['lr']:g}", percent(row["ceiling"], 0), *means),
                *(percent(top.value), _interval(top), percent(pooling.value), _interval(pooling)),
            ]
        )
    say(f"{cells[0]['concepts'].iloc[0]} concepts: {_extent(cells[0])} in each row", "bold")
    headers = ["vocab", "lr", "ceiling", "mean\nsuccess", "mean\nentropy"]
    console().print(table([*headers, "at the\nceiling", "95% CI", "pooling", "95% CI"], rows, 0))
    say()


def _extent(seeds: pd.DataFrame) -> str:
    return f"{count(len(seeds), 'seed')} x {count(seeds['episodes'].iloc[0], 'episode')}"


def _interval(share: Interval) -> str:
    return f"{100 * share.low:.1f}-{share.high:.1%}"


def _bounds(row: pd.Series) -> str:
    return f"Success by chance is {percent(row['chance'])}, and the ceiling is {percent(row['ceiling'])}."


def print_json(finals: pd.DataFrame, pair: Training | None = None) -> None:
    cells = [_as_json(cell) for _, cell in finals.groupby(["vocab", "lr"])]
    result = {"cells": cells} if len(cells) > 1 else cells[0]
    if pair:
        readouts = pair.readouts()
        result |= {"sender": readouts.sender[0].tolist(), "receiver": readouts.receiver[0].tolist()}
    print(json.dumps(result, allow_nan=False))


def _as_json(seeds: pd.DataFrame) -> dict[str, Any]:
    lists = seeds[["seed", *READOUTS, "outcome"]].astype(object)
    return (
        {name: seeds[name].iloc[0].item() for name in SETTING}
        | {str(name): values for name, values in lists.where(lists.notna(), None).to_dict("list").items()}
        | {"shares": {outcome: share._asdict() for outcome, share in shares(seeds).items()}}
    )
