"""How many calls are still to come, from where the runs will fork."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from .condition import Condition
from .request import Run

Group = tuple[str, str, int]  # a model, a task and a replicate: the runs that can share calls


class Forecast:
    """Exact for fixed policies. A gate's own forks, and re-asks, are not foreseen."""

    def __init__(self, runs: Iterable[tuple[Run, bool]]) -> None:
        """`runs` says of each whether it is complete."""
        groups: dict[Group, list[tuple[Condition, bool]]] = defaultdict(list)
        self.independent = False
        for run, complete in runs:
            groups[group_of(run)].append((run.condition, complete))
            self.independent = run.sampling.independent
        self.open_runs = {group: sum(not done for _, done in members) for group, members in groups.items()}
        self.calls = {group: _needed(tuple(members), self.independent) for group, members in groups.items()}
        self.left = sum(map(len, self.calls.values()))

    def answered(self, run: Run, shares: Sequence[bool], seat: int) -> None:
        call = _call(run.condition, tuple(shares), seat, self.independent)
        if call in (calls := self.calls[group_of(run)]):
            self.calls[group_of(run)] = calls - {call}
            self.left -= 1

    def ended(self, run: Run) -> None:
        self.open_runs[group_of(run)] -= 1
        if not self.open_runs[group_of(run)]:
            self.left -= len(self.calls.pop(group_of(run)))


def group_of(run: Run) -> Group:
    return run.model, run.task.name, run.replicate


def _call(condition: Condition, shares: tuple[bool, ...], seat: int, independent: bool) -> Hashable:
    if independent:
        return condition.label, len(shares), seat
    return condition.team.agents, shares, seat, len(shares) == condition.team.rounds


@lru_cache(maxsize=256)
def _needed(members: tuple[tuple[Condition, bool], ...], independent: bool) -> frozenset[Hashable]:
    calls: dict[bool, set[Hashable]] = {True: set(), False: set()}
    for condition, complete in members:
        for played in range(condition.team.rounds + 1):
            for seat in range(condition.team.agents):
                calls[complete].add(_call(condition, condition.schedule[:played], seat, independent))
    return frozenset(calls[False] - calls[True])


def calls_for(conditions: Iterable[Condition], independent: bool) -> int:
    """The calls in one replicate of one task."""
    return len(_needed(tuple((condition, False) for condition in conditions), independent))
