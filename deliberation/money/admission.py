"""Under a cap, a replicate starts only when the money left should finish it and all before it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..forecast import Group, group_of
from ..models.model import default_max_tokens
from ..request import Run
from .budget import Budget
from .estimate import Estimator, Lengths

MARGIN = 1.25  # on the mean length of a reply


class Earmark(NamedTuple):
    """A replicate's cost at the top of its range, as a line in the length of a reply."""

    fixed: float = 0
    a_token: float = 0

    def plus(self, other: "Earmark", sign: int = 1) -> "Earmark":
        return Earmark(self.fixed + sign * other.fixed, self.a_token + sign * other.a_token)


class Admission:
    """Replicates are let in in one order for all models, so that what the money buys stays balanced.

    With none open the next is always let in. So the money gets used, and only that one can be left short.
    """

    def __init__(self, groups: Iterable[Group], budget: Budget, estimator: Estimator) -> None:
        self.budget, self.estimator = budget, estimator
        self.waiting = iter(group for group in groups if budget.cap < math.inf and group[0] in budget.prices)
        self.open: dict[Group, Earmark] = {}
        self.sums = dict.fromkeys(budget.prices, Earmark())
        self.next = self._draw()

    def allows(self, run: Run) -> bool:
        if run.model not in self.budget.prices:
            return True
        while self.next and group_of(run) not in self.open:
            group, earmark = self.next
            if self.open and self._needed(group[0], earmark) > self.budget.left:
                return False
            self.open[group] = earmark
            self.sums[group[0]] = self.sums[group[0]].plus(earmark)
            self.next = self._draw()
        return True

    def close(self, group: Group) -> None:
        if group in self.open:
            self.sums[group[0]] = self.sums[group[0]].plus(self.open.pop(group), -1)
            self.budget.billed_for.pop(group, None)

    def _draw(self) -> tuple[Group, Earmark] | None:
        if (group := next(self.waiting, None)) is None:
            return None
        short, long = self.estimator.tops(group, [Lengths(0, 0), Lengths(1000, 1000)])
        return group, Earmark(short, (long - short) / 1000)

    def _needed(self, model: str, earmark: Earmark) -> float:
        sums = self.sums | {model: self.sums[model].plus(earmark)}
        expected = sum(line.fixed + line.a_token * self._reply(name) for name, line in sums.items())
        return max(expected - sum(self.budget.billed_for.values()), 0) + self.budget.largest_hold

    def _reply(self, model: str) -> float:
        if ordinary := self.budget.ordinary_reply(model):
            return MARGIN * ordinary
        return self.estimator.plan.design.sampling.max_tokens or default_max_tokens(model)
