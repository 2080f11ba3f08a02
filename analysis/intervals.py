"""95% intervals. The unit is the task when there are enough of them, and else the replicate."""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, stdtr, stdtrit

TASKS_AS_UNITS = 6
ALPHA = 0.05
TAIL = ALPHA / 2


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Effect(NamedTuple):
    """A mean over replicates. With a single unit there is a value and nothing more."""

    value: float
    units: int
    error: float | None = None
    low: float | None = None
    high: float | None = None

    def p_above(self, null: float) -> float | None:
        """One-sided, for the hypothesis that the mean is above `null`."""
        return None if self.error is None else float(stdtr(self.units - 1, (null - self.value) / self.error))

    @property
    def p(self) -> float | None:
        if self.error is None:
            return None
        return float(2 * stdtr(self.units - 1, -abs(self.value) / self.error))


def rate(hits: Sequence[int], runs: Sequence[int]) -> Estimate:
    """From the hits and the runs of each task that has a run."""
    if len(runs) < TASKS_AS_UNITS:
        return clopper_pearson(sum(hits), sum(runs))
    return clustered_wilson(hits, runs)


def clopper_pearson(hits: int, n: int) -> Estimate:
    low = betaincinv(hits, n - hits + 1, TAIL) if hits else 0
    high = betaincinv(hits + 1, n - hits, 1 - TAIL) if hits < n else 1
    return Estimate(hits / n, float(low), float(high))


def clustered_wilson(hits: Sequence[int], runs: Sequence[int]) -> Estimate:
    """The mean of the tasks' rates, in a Wilson interval with the t quantile and an effective sample size.

    That size is p(1-p)/SE², kept between the number of tasks and of runs. Where every run agrees, nothing
    shows how alike the tasks are, so it is the number of tasks.
    """
    rates = [hit / n for hit, n in zip(hits, runs, strict=True)]
    tasks, p = len(rates), fmean(rates)
    if p in (0, 1):
        n = float(tasks)
    else:
        squared_error = variance(rates) / tasks
        # With uneven tasks, their mean is as noisy as if each had the harmonic mean of their runs.
        most = tasks**2 / sum(1 / n for n in runs)
        n = min(max(p * (1 - p) / squared_error, tasks), most) if squared_error else most
    t = float(stdtrit(tasks - 1, 1 - TAIL))
    centre = (p + t**2 / (2 * n)) / (1 + t**2 / n)
    half = t * math.sqrt(p * (1 - p) / n + t**2 / (4 * n**2)) / (1 + t**2 / n)
    return Estimate(p, 0.0 if p == 0 else centre - half, 1.0 if p == 1 else centre + half)


def mean_effect(values: ArrayLike, tasks: ArrayLike, limits: tuple[float, float]) -> Effect | None:
    """A t interval for the mean of one value a replicate, each within `limits`. None if there are none."""
    units = np.asarray(values, dtype=float)
    if not len(units):
        return None
    step = max(map(abs, limits))
    _, task, replicates = np.unique(np.asarray(tasks), return_inverse=True, return_counts=True)
    if len(replicates) >= TASKS_AS_UNITS:
        units = np.bincount(task, units) / replicates
        step *= float(np.mean(1 / replicates))
    n, value = len(units), round(float(units.mean()), 12) + 0.0  # no float dust, and no negative zero
    if n == 1:
        return Effect(value, 1)
    error = float(padded_error(units.var(ddof=1), n, step))
    half = critical_value(n) * error
    return Effect(value, n, error, max(value - half, limits[0]), min(value + half, limits[1]))


def padded_error(sample_variance: ArrayLike, units: int, step: float) -> NDArray[Any]:
    """The standard error, as if one more unit had strayed by `step`, the most that one replicate can do.

    Paired differences are mostly zero, and a plain t interval on them is too short, often of zero width.
    """
    return np.sqrt((np.asarray(sample_variance) + step**2 / (units - 1)) / units)  # type: ignore[no-any-return]


def critical_value(units: int) -> float:
    return float(stdtrit(units - 1, 1 - TAIL))


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Adjusted for the tests that could be made."""
    made = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    floor = 0.0
    for rank, (p, index) in enumerate(made):
        adjusted[index] = floor = min(max(floor, p * (len(made) - rank)), 1.0)
    return adjusted
