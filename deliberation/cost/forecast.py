"""The calls that one replicate still needs, at the fewest and at the most. A gate decides which."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from ..protocol.condition import Condition
from ..protocol.policies import Shares
from ..protocol.rehearsal import Call, Rehearsal, Sketch


class Position(NamedTuple):
    """Where a run stands: the decisions behind it, and the seats that its next round has already.

    If patches follow, the closing verdict counts as one more decision not to share.
    """

    sketch: Sketch
    shares: Shares = ()
    answered: frozenset[int] = frozenset()


Calls = dict[object, tuple[Call, Sketch]]  # by key, each with one of the runs that make it


def calls_to_come(rehearsal: Rehearsal, positions: Sequence[Position]) -> tuple[Calls, Calls]:
    def rounds(sketch: Sketch, shares: Shares, rest: bool = False) -> list[list[Call]]:
        return rehearsal.rounds(sketch, _padded(shares, sketch.condition.rounds, rest))

    def path(sketch: Sketch, shares: Shares, rest: bool = False) -> Calls:
        return {call.key: (call, sketch) for calls in rounds(sketch, shares, rest) for call in calls}

    certain: Calls = {}
    stored: set[bytes] = set()
    known = [(sketch, _known(sketch.condition, shares)) for sketch, shares, _ in positions]
    for (sketch, shares, answered), (_, sure) in zip(positions, known, strict=True):
        for call, _ in path(sketch, sure).values():
            played = len(call.heard)
            if played < len(shares) or (played == len(shares) and call.seat in answered):
                stored.add(call.key)
            if _decisions(call) <= len(sure) or not sketch.condition.seats[call.seat].hears:
                certain[call.key] = call, sketch

    fewest, most = dict(certain), dict(certain)
    taken = {sure for _, sure in known}
    for sketch, sure in known:
        if len(sure) == sketch.condition.rounds:
            continue
        paths = (path(sketch, way) for way in sorted(taken) if way[: len(sure)] == sure)
        fewest |= min(paths, key=lambda calls: len(calls.keys() - fewest))
        for call, _ in path(sketch, sure, True).values():
            played = len(call.heard)
            if call.key in certain and (_decisions(call) <= len(sure) or not any(call.heard)):
                continue
            # Only if every way that it could go is some other run's, is the call sure not to be its own.
            open_decisions = _decisions(call) - len(sure)
            if 2**open_decisions > len(taken) or any(
                rounds(sketch, sure + rest)[played][call.seat].key not in certain
                for rest in product((False, True), repeat=open_decisions)
            ):
                most[call.key, sketch.condition.label] = call, sketch
    return _without(fewest, stored), _without(most, stored)


def _decisions(call: Call) -> int:
    """How many come before it."""
    return len(call.heard) - call.for_patch


def _known(condition: Condition, shares: Shares) -> Shares:
    """The decisions that are made, or sure to be."""
    if condition.fixed:
        return condition.schedule
    return shares[: condition.rounds] or (False,) * bool(condition.gate and condition.rounds)


def _padded(shares: Shares, rounds: int, rest: bool) -> Shares:
    return (shares + (rest,) * rounds)[:rounds]


def _without(calls: Calls, stored: set[bytes]) -> Calls:
    return {key: call for key, call in calls.items() if key not in stored}
