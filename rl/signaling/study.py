"""Games over seeds, as a tidy table."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict

import pandas as pd

from .readouts import outcomes
from .settings import Game
from .training import Training

BLOCK = 512  # seeds in memory at a time


def study(
    game: Game, seeds: Sequence[int], at: Collection[int], advance: Callable[[int], None] = lambda _: None
) -> pd.DataFrame:
    """A row for each seed after each number of episodes in `at`."""
    tables = []
    for first in range(0, len(seeds), BLOCK):
        training = Training(game, seeds[first : first + BLOCK])
        for episodes in sorted(at):
            training.play_until(episodes, advance)
            tables.append(table(training))
    return pd.concat(tables, ignore_index=True)


def table(training: Training) -> pd.DataFrame:
    """A row for each seed, as things stand."""
    readouts = training.readouts()
    return pd.DataFrame(
        asdict(training.game)
        | {"episodes": training.episodes, "seed": training.seeds}
        | {"chance": training.game.chance, "ceiling": training.game.ceiling}
        | {name: values for name, values in readouts._asdict().items() if values.ndim == 1}
        | {"outcome": outcomes(training.game, readouts)}
    )
