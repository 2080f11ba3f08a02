"""How runs are weighed in a mean, and the formulas behind the intervals.

`tail` is the chance of missing on one side. Most functions give a lower bound only. The upper bound is the
lower bound of the failures, turned around.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import fsum
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, stdtr, stdtrit

Key = TypeVar("Key", bound=Hashable)
Replicate = tuple[Any, ...]  # its unit, which is its task or that task's mirror set, and then its numbers

TASKS_AS_UNITS = 6


def by_replicate(values: Iterable[tuple[Replicate, float]]) -> dict[Replicate, float]:
    """The tasks of a mirror set share calls, so a replicate of the set gives one value: their mean."""
    return {replicate: fsum(own) / len(own) for replicate, own in _grouped(values).items()}


def tallies(replicates: dict[Replicate, float]) -> tuple[list[float], list[int]]:
    """For each unit, the sum of its replicates' values, and their number."""
    units = _grouped((replicate[0], value) for replicate, value in replicates.items()).values()
    return [sum(own) for own in units], [len(own) for own in units]


def weighted_mean(sums: Sequence[float], replicates: Sequence[int]) -> float:
    """With enough units each weighs the same. With fewer, each replicate does."""
    if len(sums) < TASKS_AS_UNITS:
        return sum(sums) / sum(replicates)
    return fmean(total / n for total, n in zip(sums, replicates, strict=True))


def _grouped(values: Iterable[tuple[Key, float]]) -> dict[Key, list[float]]:
    groups = defaultdict(list)
    for key, value in values:
        groups[key].append(value)
    return groups


ALPHA = 0.05
TAIL = ALPHA / 2
Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def clopper_pearson(hits: float, n: float, tail: float = TAIL) -> Estimate:
    low = betaincinv(hits, n - hits + 1, tail) if hits else 0
    high = betaincinv(hits + 1, n - hits, 1 - tail) if hits < n else 1
    return Estimate(hits / n, float(low), float(high))


def clustered_wilson(hits: Sequence[float], runs: Sequence[int]) -> Estimate:
    """The mean of the tasks' rates, in a Wilson interval with the t quantile and an effective sample size.

    That size is p(1-p)/SE², with the padded error, kept between the number of tasks and of runs.
    """
    rates = np.divide(hits, runs)
    p = weighted_mean(hits, runs)
    low, turned = _wilson_low(np.array([p, 1 - p]), rates.var(ddof=1), np.asarray(runs), TAIL).tolist()
    return Estimate(p, low, 1 - turned)


def clustered_wilson_low(rates: Floats, runs: NDArray[np.int64], tail: float) -> float:
    """The lowest bound that these results, or any better ones, would give in `clustered_wilson`.

    One more success can lower its effective sample size, and so its own bound.
    """
    # A task's rate moves in whole runs, and a run is as little as a quarter of a set's replicate.
    steps = 4 * min(math.lcm(*runs.tolist()), max(runs.max(), 60))
    return float(_wilson_low(*_improved(rates, steps), runs, tail).min())


def _wilson_low(p: Floats, variance: ArrayLike, runs: NDArray[np.int64], tail: float) -> Floats:
    tasks, step = len(runs), float(np.mean(1 / runs))
    # With uneven tasks, their mean is as noisy as if each had the harmonic mean of their runs.
    n = (p * (1 - p) / padded_error(variance, tasks, step) ** 2).clip(tasks, tasks / step)
    k = critical_value(tasks, tail) ** 2 / n
    return np.asarray(2 * p**2 / (2 * p + k + np.sqrt(k * (k + 4 * p * (1 - p)))))


def _improved(rates: Floats, steps: int) -> tuple[Floats, Floats]:
    """The mean and variance as successes are added to the best task first, which spreads the rates most."""
    best, n = np.sort(rates)[::-1], len(rates)
    filled = np.concatenate([[0], np.cumsum(1 - best)])
    squares = best @ best + np.concatenate([[0], np.cumsum(1 - best**2)])
    added = np.concatenate([np.arange(0, filled[-1], 1 / steps), filled])
    task = (np.searchsorted(filled, added, side="right") - 1).clip(max=n - 1)
    part = added - filled[task]
    mean = ((best.sum() + added) / n).clip(0, 1)
    return mean, (squares[task] + part * (2 * best[task] + part) - n * mean**2).clip(min=0) / (n - 1)


def t_low(units: Floats, step: float, tail: float) -> float:
    """The t bound on the mean of `units`, with the padded error."""
    t = critical_value(len(units), tail)
    mean, error = _capped(units, step, t)
    return mean - t * error


def t_p(units: Floats, step: float) -> float:
    """The `tail` at which `t_low` is zero."""
    mean, error = float(units.mean()), float(padded_error(units.var(ddof=1), len(units), step))
    for _ in range(4):  # the cap depends on t, and t on the cap. They settle at once.
        mean, error = _capped(units, step, mean / error)
    return float(stdtr(len(units) - 1, -mean / error))


def _capped(units: Floats, step: float, t: float) -> tuple[float, float]:
    """The mean and padded error, with any unit far above the rest brought down toward them.

    Such a unit adds more to t·error than to the mean, so a better result would lower the bound. The cap is
    the point at which that begins.
    """
    n = len(units)
    mean, squares = float(units.mean()), float(units.var()) * n + step**2
    if t * (units.max() - mean) > math.sqrt(squares * (n - 1) / n):
        ordered = np.sort(units)
        for kept in _worth_trying(ordered, step, t):
            rest = ordered[:kept]
            if (room := kept * (t**2 * kept - (n - 1) * (n - kept))) <= 0:
                break
            cap = rest.mean() + math.sqrt(n * (n - 1) * (rest.var() * kept + step**2) / room)
            if cap >= rest[-1]:
                lowered = np.minimum(units, cap)
                mean, squares = float(lowered.mean()), float(lowered.var()) * n + step**2
                break
    return mean, math.sqrt(squares / (n * (n - 1)))


def _worth_trying(ordered: Floats, step: float, t: float) -> list[int]:
    """How many units `_capped` might keep as they are, the most first.

    Running sums rule out the other counts all at once. They round differently, so near misses stay in.
    """
    n, rest = len(ordered), ordered[:-1]
    kept = np.arange(1.0, n)
    means = rest.cumsum() / kept
    squares = ((rest**2).cumsum() - kept * means**2).clip(min=0) + step**2
    room = kept * (t**2 * kept - (n - 1) * (n - kept))
    within_reach = 1.001 * n * (n - 1) * squares >= room * (rest - means) ** 2
    return [int(count) for count in kept[within_reach][::-1]]


def score_limits(p: float, k: float) -> tuple[float, ...]:
    """The roots of (x - p)² = k·x(1 - x), if any: Wilson's limits, where k is the quantile squared over n."""
    if (spread := k * (k + 4 * p * (1 - p))) < 0:
        return ()
    return tuple((2 * p + k + sign * math.sqrt(spread)) / (2 * (1 + k)) for sign in (-1, 1))


def padded_error(sample_variance: ArrayLike, units: int, step: float) -> NDArray[Any]:
    """The standard error, as if one more unit had strayed by `step`, the most that one replicate can do.

    Paired differences are mostly zero, and a plain t interval on them is too short, often of zero width.
    """
    return np.sqrt((np.asarray(sample_variance) + step**2 / (units - 1)) / units)  # type: ignore[no-any-return]


def critical_value(units: int, tail: float = TAIL) -> float:
    return -float(stdtrit(units - 1, tail))


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Adjusted for the tests that could be made."""
    made = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    floor = 0.0
    for rank, (p, index) in enumerate(made):
        adjusted[index] = floor = min(max(floor, p * (len(made) - rank)), 1.0)
    return adjusted
