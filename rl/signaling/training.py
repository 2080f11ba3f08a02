"""Many pairs learning side by side, one for each seed, and their results as a tidy table."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from typing import cast

import jax
import numpy as np
import pandas as pd
from jax import Array

from . import game as rules
from .game import Pair
from .readouts import Floats, Readouts, outcomes, read
from .settings import WINDOW, Game

CHUNK = 250  # episodes drawn at a time
LANES = 64


class Training:
    """One game, as a pair for each seed learns it.

    A seed's draws are NumPy's `default_rng(seed).random((episodes, 3))`. So its game does not depend on the
    other seeds, or on the steps that it is played in.
    """

    def __init__(self, game: Game, seeds: Sequence[int]) -> None:
        self.game, self.seeds, self.episodes = game, seeds, 0
        self._streams = [np.random.default_rng(seed) for seed in seeds]
        self.pairs = Pair(*(np.repeat([field], len(seeds), axis=0) for field in rules.start(game)))

    def play_until(self, episodes: int, advance: Callable[[int], None] = lambda _: None) -> None:
        """Play up to that many episodes. `advance` is told how many are played, over all seeds."""
        while (count := min(CHUNK, episodes - self.episodes)) > 0:
            draws = np.zeros((len(self.seeds), CHUNK, 3))  # always this shape, so it compiles once
            for stream, own in zip(self._streams, draws, strict=True):
                stream.random(out=own[:count])
            self.pairs = play(self.pairs, self.game, draws, count)
            self.episodes += count
            advance(count * len(self.seeds))

    def readouts(self) -> Readouts:
        pairs = self.pairs
        unknown = np.full(len(self.seeds), np.nan)
        recent = np.bitwise_count(pairs.rewards) / min(self.episodes, WINDOW) if self.episodes else unknown
        best = pairs.best / WINDOW if self.episodes >= WINDOW else unknown
        return read(pairs.sender, pairs.receiver, recent, best)


def play(pairs: Pair, game: Game, draws: Floats, count: int) -> Pair:
    """Play the first `count` episodes of `draws`, which is (pairs, episodes, 3).

    The game can amplify a rounding error until it tips a draw. So it is played in double precision, and
    always LANES pairs at a time: another shape compiles to other rounding, and then a seed alone would not
    end as it does among others.
    """
    with jax.enable_x64(True):
        parts = [
            _play(Pair(*(_lanes(field, first) for field in pairs)), game.rate, _lanes(draws, first), count)
            for first in range(0, len(draws), LANES)
        ]
    return Pair(*(np.concatenate(fields)[: len(draws)] for fields in zip(*parts, strict=True)))


def _lanes(rows: Floats, first: int) -> Floats:
    """LANES rows from `first`, with the last repeated if they run out."""
    return rows.take(range(first, first + LANES), axis=0, mode="clip")


@jax.jit
def _play(pairs: Pair, lr: Array, draws: Array, count: Array) -> Pair:
    episode = jax.vmap(rules.episode, in_axes=(0, None, 0))
    return cast(Pair, jax.lax.fori_loop(0, count, lambda n, pairs: episode(pairs, lr, draws[:, n]), pairs))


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
