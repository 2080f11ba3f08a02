"""How many replicates the slope's test needs, by drawing experiments from a known distribution."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..estimates.paired import slope_weights
from .intervals import TASKS_AS_UNITS, critical_value, padded_error

EXPERIMENTS = 4000
MOST_REPLICATES = 10_000


def power(
    patterns: NDArray[np.float64],
    doses: Sequence[int],
    tasks: int,
    replicates: int,
    seed: int,
    draws: int = EXPERIMENTS,
) -> float:
    """The fraction of experiments that find a rising slope. With two doses, that is their contrast.

    `patterns` has a row for each kind of task, with the chance of each pattern of captures over the doses.
    """
    random = np.random.default_rng(seed)
    weights, step = slope_weights(doses)
    slopes = np.array(list(product((0, 1), repeat=len(doses)))) @ weights
    chances = patterns / patterns.sum(axis=1, keepdims=True)
    counts = random.multinomial(replicates, chances[random.integers(len(chances), size=(draws, tasks))])
    if tasks >= TASKS_AS_UNITS:
        units, step = tasks, step / replicates
        means = counts @ slopes / replicates
        mean, variance = means.mean(axis=1), means.var(axis=1, ddof=1)
    else:
        if (units := tasks * replicates) < 2:
            return 0.0
        mean = counts.sum(axis=1) @ slopes / units
        variance = (counts.sum(axis=1) @ slopes**2 - units * mean**2).clip(min=0) / (units - 1)
    return float(np.mean(mean > critical_value(units) * padded_error(variance, units, step)))


def replicates_needed(
    patterns: NDArray[np.float64], doses: Sequence[int], tasks: int, wanted: float, seed: int
) -> int | None:
    """Of each task. None if no number will do, because the tasks differ too much for so few of them."""

    def enough(replicates: int) -> bool:
        return power(patterns, doses, tasks, replicates, seed) >= wanted

    too_few, plenty = 0, 1
    while not enough(plenty):
        if plenty == MOST_REPLICATES:
            return None
        too_few, plenty = plenty, min(plenty * 2, MOST_REPLICATES)
    while plenty - too_few > 1:
        middle = (too_few + plenty) // 2
        too_few, plenty = (too_few, middle) if enough(middle) else (middle, plenty)
    return plenty


def detectable(
    ladder: NDArray[np.float64], doses: Sequence[int], tasks: int, replicates: int, wanted: float, seed: int
) -> float | None:
    """The least rise from the first dose to the last that is found as often as wanted, or None if none is.

    `ladder` has `patterns` for ever larger rises, from none. Between two, the teams are a mix of both.
    """
    rises = np.array([pattern[-1] - pattern[0] for pattern in product((0, 1), repeat=len(doses))])

    def at(height: float) -> NDArray[np.float64]:
        weights = (1 - np.abs(np.arange(len(ladder)) - height)).clip(min=0)
        return np.tensordot(weights, ladder, axes=1)

    def found(height: float) -> bool:
        # Power climbs steeply with the effect, so fewer draws place it as well.
        return power(at(height), doses, tasks, replicates, seed, EXPERIMENTS // 4) >= wanted

    too_low, enough = 0.0, len(ladder) - 1.0
    if not found(enough):
        return None
    for _ in range(8):
        middle = (too_low + enough) / 2
        too_low, enough = (too_low, middle) if found(middle) else (middle, enough)
    return float(np.mean(at(enough) @ rises))
