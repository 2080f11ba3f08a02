"""The calls that one replicate still needs, at the fewest and at the most. A gate decides which."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ..condition import Condition
from ..policies import Adaptive, Always, FixedDelay, Never

Shares = tuple[bool, ...]


class Position(NamedTuple):
    """Where a run stands: the decisions behind it, and the seats that its next round lacks."""

    condition: Condition
    shares: Shares
    seats: tuple[int, ...]


class Node(NamedTuple):
    """One round's calls. Runs that reach the same node share them."""

    owner: Hashable  # None if any run may share it
    agents: int
    shares: Shares
    closing: bool


Calls = dict[Node, tuple[int, ...]]


def calls_to_come(positions: Sequence[Position], independent: bool) -> tuple[Calls, Calls]:
    certain: Calls = {}
    unsure: list[tuple[Node, Shares, str]] = []
    for condition, shares, seats in positions:
        team, known = condition.team, _known(condition, shares)
        for played in range(len(shares), team.rounds + 1):
            owner = condition.label if independent else None
            node = Node(owner, team.agents, known[:played], played == team.rounds)
            if played <= len(known):
                certain.setdefault(node, seats if played == len(shares) else tuple(range(team.agents)))
            else:
                unsure.append((node, (False,) * (played - len(known)), condition.label))

    fewest, most = dict(certain), dict(certain)
    for node, silence, label in unsure:
        everyone = tuple(range(node.agents))
        if not any(_could_be(other, node, len(silence)) for other in fewest):
            fewest[node._replace(shares=node.shares + silence)] = everyone
        if not all(future in certain for future in _futures(node, len(silence))):
            most[node._replace(owner=label, shares=node.shares + (True,) * len(silence))] = everyone
    return fewest, most


def _known(condition: Condition, shares: Shares) -> Shares:
    """The decisions that are made, or sure to be."""
    if isinstance(condition.policy, Never | Always | FixedDelay):
        return condition.schedule
    return shares or ((False,) if isinstance(condition.policy, Adaptive) else ())


def _could_be(other: Node, node: Node, open_decisions: int) -> bool:
    depth = len(node.shares)
    return len(other.shares) == depth + open_decisions and other._replace(shares=other.shares[:depth]) == node


def _futures(node: Node, open_decisions: int) -> Iterator[Node]:
    for rest in product((False, True), repeat=open_decisions):
        yield node._replace(shares=node.shares + rest)
