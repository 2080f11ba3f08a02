"""Which runs may start, and which have ended.

Under a cap, a replicate starts only when the money left should finish it and all before it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..cost.forecast import TOP, Forecaster, Lengths
from ..planning.plan import Group, Plan, group_of
from ..protocol.request import Run
from ..providers.client import RejectedError, TransientError
from ..store.playthrough import Playthrough
from .budget import Budget

MARGIN = 1.25  # on the mean length of a reply


class CostLine(NamedTuple):
    """A replicate's cost at the top of its range, as a straight line in the length of a reply."""

    fixed: float = 0
    a_token: float = 0

    def plus(self, other: "CostLine", sign: int = 1) -> "CostLine":
        return CostLine(self.fixed + sign * other.fixed, self.a_token + sign * other.a_token)


CostLines = dict[str, CostLine]  # by model


class Admission:
    """The gate that lets replicates in, in one order for all models, so that what is bought stays balanced.

    With none open the next is always let in. So the money gets used, and only that one can be left short.
    """

    def __init__(self, groups: Iterable[Group], budget: Budget, forecaster: Forecaster) -> None:
        self.budget, self.forecaster = budget, forecaster
        capped = budget.cap < math.inf
        self.waiting = (group for group in groups if capped and self._priced(group[0]))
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
            self.open[group] = costs
            self.sums = self._with(costs)
            self.next = self._draw()
        return True

    def close(self, group: Group) -> None:
        if group in self.open:
            self.sums = self._with(self.open.pop(group), -1)
            self.budget.billed_for.pop(group, None)

    def _priced(self, model: str) -> list[str]:
        """The models with a price that hold seats in the runs of this model."""
        return [name for name in self.forecaster.seated[model] if name in self.budget.prices]

    def _draw(self) -> tuple[Group, CostLines] | None:
        """The next replicate that waits to be let in, with what it should cost."""
        if (group := next(self.waiting, None)) is None:
            return None
        positions, costs = self.forecaster.positions(group), {}
        for model in self._priced(group[0]):
            short = self.forecaster.cost(group, positions, model, TOP._replace(reply=Lengths(0, 0)))
            long = self.forecaster.cost(group, positions, model, TOP._replace(reply=Lengths(1000, 1000)))
            costs[model] = CostLine(short, (long - short) / 1000)
        return group, costs

    def _with(self, costs: CostLines, sign: int = 1) -> CostLines:
        return self.sums | {model: self.sums[model].plus(line, sign) for model, line in costs.items()}

    def _needed(self, costs: CostLines) -> float:
        """The dollars that should finish the open replicates and one more with these costs."""
        sums = self._with(costs)
        expected = sum(line.fixed + line.a_token * self._reply(name) for name, line in sums.items())
        return max(expected - sum(self.budget.billed_for.values()), 0) + self.budget.largest_hold

    def _reply(self, model: str) -> float:
        """The tokens that a reply of this model is assumed to take."""
        if ordinary := self.budget.ordinary_reply(model):
            return MARGIN * ordinary
        return self.forecaster.plan.settings.room_for(model)


class ActiveRuns:
    """The runs of a plan that are not yet complete. Live calls and batches both start and end them here."""

    def __init__(self, plan: Plan, budget: Budget, forecaster: Forecaster) -> None:
        self.plan, self.journal = plan, budget.ledger.journal
        self.tally, self.cancellation = budget.tally, budget.cancellation
        self.open_runs = Counter(map(group_of, self.runs(None)))
        self.admission = Admission(list(self.open_runs), budget, forecaster)
        self.ranks = count()
        self.tally.runs += len(plan)
        self.tally.runs_ended += len(plan) - self.open_runs.total()
        self.size, self.calls = self.open_runs.total(), 0  # that this plan still needs
        for positions, groups in Counter(map(forecaster.positions, self.open_runs)).items():
            fewest = forecaster.calls(positions, top=False).total()
            most = forecaster.calls(positions, top=True).total()
            self.calls += groups * (fewest + most) // 2
        self.tally.calls_expected += self.calls

    def runs(self, model: str | None) -> Iterator[Run]:
        return (run for run in self.plan.runs(model) if not self._is_complete(run))

    def may_start(self, run: Run) -> bool:
        return self.admission.allows(run)

    async def start(self, run: Run) -> Playthrough:
        """Start a run once the budget allows it. Raises CallsCancelledError."""
        await self.cancellation.until(lambda: self.may_start(run))
        return Playthrough(run, self.plan.prompts, self.journal, next(self.ranks))

    def rank(self, play: Playthrough, slots: int) -> float:
        """The place of a run's next calls in the queue for slots. The lowest goes first.

        Runs go in order, so that a conversation is still in the cache when it goes on. But a run's rounds
        follow one another, so the last runs move up, or most slots would stand idle while they finish.
        """
        runs_at_once = slots * self.size / max(self.calls, 1)
        # Most runs never play the last phase, which leaves time to wait for a twin's call at a fork.
        rounds_left = len(play.run.condition.phases) - len(play.transcript)
        return min(play.rank, self.size - rounds_left * runs_at_once)

    def end(self, play: Playthrough, errors: Sequence[RejectedError | TransientError] = ()) -> None:
        if rejected := [error for error in errors if isinstance(error, RejectedError)]:
            self.journal.set_status(play.run, "failed", str(rejected[0]))
        elif errors:
            self.journal.set_status(play.run, "unfinished", f"retries ran out after {errors[0]}")
        group = group_of(play.run)
        self.open_runs[group] -= 1
        if not self.open_runs[group]:
            self.admission.close(group)
        self.tally.runs_ended += 1
        self.cancellation.wake_waiters()

    def _is_complete(self, run: Run) -> bool:
        return self.journal.status(run)[0] == "complete"
