"""A mean over replicates, in two scopes.

On *these* tasks, the tasks are fixed and the replicate is the unit, so more replicates narrow the interval.
On tasks *like these*, the task is the unit, so more tasks do. A mirror set is one task in both.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from .intervals import (
    TAIL,
    TASKS_AS_UNITS,
    Floats,
    clopper_pearson,
    clustered_wilson_low,
    critical_value,
    score_limits,
    t_low,
    t_p,
)
from .looks import ONLY_LOOK, Look

THESE, LIKE_THESE = SCOPES = ("these", "like_these")
GROWTH = (2, 3, 4, 6, 10, 20, 50)  # the larger studies that are tried, as multiples of this one


@dataclass(frozen=True, eq=False)
class Mean:
    """One value a replicate, each within `limits`. With too few units, `low` and `high` are None."""

    values: Floats
    tasks: NDArray[np.int64]  # of each value, numbered from 0
    limits: tuple[float, float]
    scope: str
    look: Look = ONLY_LOOK

    @classmethod
    def of(
        cls, values: ArrayLike, tasks: ArrayLike, limits: tuple[float, float], look: Look = ONLY_LOOK
    ) -> Self:
        """In the scope of the plain `low` and `high`: the wider one, where there are enough tasks for it."""
        names, numbers = np.unique(np.asarray(tasks), return_inverse=True)
        scope = LIKE_THESE if len(names) >= TASKS_AS_UNITS else THESE
        return cls(np.asarray(values, dtype=float), numbers, limits, scope, look)

    def on(self, scope: str) -> Self:
        return self if scope == self.scope else replace(self, scope=scope)

    def times(self, growth: int) -> Self:
        """The same results from a larger study: of more replicates, or in the wider scope of more tasks."""
        shift = len(self.replicates) * (self.scope == LIKE_THESE)
        tasks = np.concatenate([self.tasks + copy * shift for copy in range(growth)])
        return replace(self, values=np.tile(self.values, growth), tasks=tasks)

    @cached_property
    def replicates(self) -> NDArray[np.int64]:
        return np.bincount(self.tasks)

    @property
    def units(self) -> int:
        return len(self.values if self.scope == THESE else self.replicates)

    @cached_property
    def value(self) -> float:
        return round(float(self._weights @ self.values), 12) + 0.0  # no float dust, and no negative zero

    @cached_property
    def low(self) -> float | None:
        return self.lowest() if self._has_interval else None

    @cached_property
    def high(self) -> float | None:
        return self.highest() if self._has_interval else None

    def highest(self, tail: float = TAIL) -> float:
        return max(sum(self.limits) - self._turned.lowest(tail), self.value)

    def lowest(self, tail: float = TAIL) -> float:
        """No more is known of tasks like these than of these, so the wider interval holds the other."""
        tail = self.look.nominal(tail)
        low = self._on_these(tail)
        if self.scope == LIKE_THESE:
            low = self._on_tasks_like_these(tail, low)
        return max(min(low, self.value), self.limits[0])

    def _on_these(self, tail: float) -> float:
        raise NotImplementedError

    def _on_tasks_like_these(self, tail: float, at_most: float) -> float:
        raise NotImplementedError

    @property
    def _has_interval(self) -> bool:
        return self.units > 1

    @cached_property
    def _turned(self) -> Self:
        return replace(self, values=sum(self.limits) - self.values)

    @cached_property
    def _weights(self) -> Floats:
        """As in `means.weighted_mean`."""
        if len(self.replicates) < TASKS_AS_UNITS:
            return np.full(len(self.values), 1 / len(self.values))
        return 1 / (len(self.replicates) * self.replicates[self.tasks])

    @cached_property
    def _size(self) -> float:
        """The number of replicates, or less if they weigh unequally."""
        return round(1 / float(self._weights @ self._weights), 9)

    @cached_property
    def _task_means(self) -> Floats:
        return np.bincount(self.tasks, self.values) / self.replicates


class Rate(Mean):
    """How often something happened. A mirror set's replicate may give a fraction."""

    @property
    def _has_interval(self) -> bool:
        return self.scope == THESE or self.units > 1

    def _on_these(self, tail: float) -> float:
        return clopper_pearson(self.value * self._size, self._size, tail).low

    def _on_tasks_like_these(self, tail: float, at_most: float) -> float:
        return min(clustered_wilson_low(self._task_means, self.replicates, tail), at_most)


class Effect(Mean):
    """A slope, a difference or any other mean. It has a t interval, widened where that is too short."""

    @cached_property
    def p(self) -> float | None:
        """Two-sided, against zero. It is under 5% just when the interval leaves zero out."""
        if not self._has_interval:
            return None
        samples = [self._by_replicate, self._by_task][: 1 + (self.scope == LIKE_THESE)]
        sign = 1 if self.value > 0 else -1
        return min(self.look.overall(max(t_p(sign * units, step) for units, step in samples)) * 2, 1.0)

    def p_above(self, null: float) -> float | None:
        """One-sided, for the hypothesis that the mean is above `null`: the tail whose bound is `null`."""
        if not self._has_interval:
            return None
        below = null > self.value
        side, null = (self._turned, sum(self.limits) - null) if below else (self, null)
        near, far = 0.0, 8.0  # as normal quantiles
        for _ in range(24):
            middle = (near + far) / 2
            near, far = (middle, far) if side.lowest(float(ndtr(-middle))) > null else (near, middle)
        return float(ndtr(near if below else -near))

    def _on_these(self, tail: float) -> float:
        """A difference of d between outcomes of 0 or 1 has a variance of at least |d|(1-|d|), whatever the
        sample shows. So the interval also holds every d that a score test with that variance keeps.
        """
        low = t_low(*self._by_replicate, tail)
        if self.limits[0] < 0:
            k = critical_value(len(self.values), tail) ** 2 / self._size
            sides = (self._largest,) if low > 0 else (self._largest, -self._largest)
            low = min([low, *(side * end for side in sides for end in score_limits(self.value / side, k))])
        return low

    def _on_tasks_like_these(self, tail: float, at_most: float) -> float:
        """However alike the tasks are, a part of all tasks may be unlike them, and not have been drawn.

        Those might show no effect. Unless a rise is shown they might show a full fall, which counts for less
        with each replicate that rose.
        """
        squared = critical_value(self.units, tail) ** 2
        unseen = squared / (self.units + squared)  # Wilson's upper limit for what no task has shown
        low = min(t_low(*self._by_task, tail), self.value * (1 - unseen), at_most)
        if self.limits[0] < 0 and low <= 0:
            rises = float(self.values.clip(min=0).sum()) / self._largest
            low = min(low, -self._largest * unseen / (1 + rises))
        return low

    @property
    def _largest(self) -> float:
        return max(map(abs, self.limits))

    @cached_property
    def _by_replicate(self) -> tuple[Floats, float]:
        """The units, and the most that one replicate can move one."""
        weights = self._weights * len(self.values)
        return weights * self.values, self._largest * float(weights.max())

    @cached_property
    def _by_task(self) -> tuple[Floats, float]:
        return self._task_means, self._largest * float(np.mean(1 / self.replicates))


def growth_needed(settled: Callable[[int], bool]) -> int | None:
    """How many times larger a study must be to settle a question, if its results stay as they are."""
    return next(filter(settled, GROWTH), None) if settled(GROWTH[-1]) else None
