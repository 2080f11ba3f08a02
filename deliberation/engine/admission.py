"""Which runs may start, and which have ended.

Under a cap, a replicate starts only when the money left should finish it and all before it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..cost.estimate import TOP, Estimator, Lengths
from ..planning.plan import Group, Plan, group_of
from ..protocol.request import Run
from ..providers.client import RejectedError, TransientError
from ..store.playthrough import Playthrough
from .budget import Budget

MARGIN = 1.25  # on the mean length of a reply


class CostLine(NamedTuple):
    """A replicate's cost at the top of its range, as a line in the length of a reply."""

    fixed: float = 0
    a_token: float = 0

    def plus(self, other: "CostLine", sign: int = 1) -> "CostLine":
        return CostLine(self.fixed + sign * other.fixed, self.a_token + sign * other.a_token)


CostLines = dict[str, CostLine]  # by model


class Admission:
    """Replicates are let in in one order for all models, so that what the money buys stays balanced.

    With none open the next is always let in. So the money gets used, and only that one can be left short.
    """

    def __init__(self, groups: Iterable[Group], budget: Budget, estimator: Estimator) -> None:
        self.budget, self.estimator = budget, estimator
        self.waiting = iter(group for group in groups if budget.cap < math.inf and self._priced(group[0]))
        self.open: dict[Group, CostLines] = {}
        self.sums = dict.fromkeys(budget.prices, CostLine())
        self.next = self._draw()

    def allows(self, run: Run) -> bool:
        if not self.next or not self._priced(run.model):
            return True
        while self.next and group_of(run) not in self.open:
            group, costs = self.next
            if self.open and self._needed(costs) > self.budget.left:
                return False
            self.open[group], self.sums = costs, self._with(costs)
            self.next = self._draw()
        return True

    def close(self, group: Group) -> None:
        if group in self.open:
            self.sums = self._with(self.open.pop(group), -1)
            self.budget.billed_for.pop(group, None)

    def _priced(self, model: str) -> list[str]:
        """The paid models in the runs of this one."""
        return [name for name in self.estimator.seated[model] if name in self.budget.prices]

    def _draw(self) -> tuple[Group, CostLines] | None:
        if (group := next(self.waiting, None)) is None:
            return None
        positions, costs = self.estimator.positions(group), {}
        for model in self._priced(group[0]):
            short, long = (
                self.estimator.cost(group, positions, model, TOP._replace(reply=Lengths(n, n)))
                for n in (0, 1000)
            )
            costs[model] = CostLine(short, (long - short) / 1000)
        return group, costs

    def _with(self, costs: CostLines, sign: int = 1) -> CostLines:
        return self.sums | {model: self.sums[model].plus(line, sign) for model, line in costs.items()}

    def _needed(self, costs: CostLines) -> float:
        sums = self._with(costs)
        expected = sum(line.fixed + line.a_token * self._reply(name) for name, line in sums.items())
        return max(expected - sum(self.budget.billed_for.values()), 0) + self.budget.largest_hold

    def _reply(self, model: str) -> float:
        if ordinary := self.budget.ordinary_reply(model):
            return MARGIN * ordinary
        return self.estimator.plan.settings.room_for(model)


class ActiveRuns:
    def __init__(self, plan: Plan, budget: Budget, estimator: Estimator) -> None:
        self.plan, self.journal = plan, budget.ledger.journal
        self.tally, self.stop = budget.tally, budget.stop
        self.open_runs = Counter(map(group_of, self.runs(None)))
        self.admission = Admission(list(self.open_runs), budget, estimator)
        self.ranks = count()
        self.tally.runs += len(plan)
        self.tally.runs_ended += len(plan) - self.open_runs.total()
        for positions, groups in Counter(map(estimator.positions, self.open_runs)).items():
            fewest, most = (estimator.calls(positions, top).total() for top in (False, True))
            self.tally.calls_expected += groups * (fewest + most) // 2

    def runs(self, model: str | None) -> Iterator[Run]:
        return (run for run in self.plan.runs(model) if not self._is_complete(run))

    def may_start(self, run: Run) -> bool:
        return self.admission.allows(run)

    async def start(self, run: Run) -> Playthrough:
        """Waits for the budget. Raises StoppedError."""
        await self.stop.until(lambda: self.may_start(run))
        return Playthrough(run, self.plan.prompts, self.journal, next(self.ranks))

    def end(self, play: Playthrough, errors: Sequence[RejectedError | TransientError] = ()) -> None:
        if rejected := [error for error in errors if isinstance(error, RejectedError)]:
            self.journal.set_status(play.run, "failed", str(rejected[0]))
        elif errors:
            self.journal.set_status(play.run, "unfinished", f"retries ran out after {errors[0]}")
        self.open_runs[group := group_of(play.run)] -= 1
        if not self.open_runs[group]:
            self.admission.close(group)
        self.tally.runs_ended += 1
        self.stop.wake_waiters()

    def _is_complete(self, run: Run) -> bool:
        return self.journal.status(run)[0] == "complete"
