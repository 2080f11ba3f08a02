"""95% intervals for a rate. The unit is the task when there are enough of them, and else the replicate."""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from scipy.special import betaincinv, stdtrit

TASKS_AS_UNITS = 6
TAIL = 0.025


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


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
