"""The replicates and calls that an experiment needs, forked and independent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...analysis.stats.intervals import TASKS_AS_UNITS
from ...analysis.stats.power import replicates_needed
from ...cost.forecast import Position, calls_to_come
from ...errors import InputError
from ...protocol.condition import PAPER_POLICIES, Condition, parse_condition
from ...protocol.prompts import Prompts, built_in_templates
from ...protocol.rehearsal import Rehearsal, Sketch
from .simulation import ROUNDS, calibrated, population

TESTS = {"slope": PAPER_POLICIES[:-1], "contrast": ("NEVER", "ALWAYS")}


def sizes(
    baseline: float, effect: float, tasks: Sequence[int], spread: float, doubt: float, power: float, seed: int
) -> list[dict[str, Any]]:
    """With few tasks the claim is about those tasks only, so each is given the stated rates."""
    if effect < 0:  # a fall in capture is a rise in its absence, and the tests treat the two alike
        try:
            return sizes(1 - baseline, -effect, tasks, spread, doubt, power, seed)
        except InputError:
            raise InputError(
                "simulated teams cannot show that fall. Keep both rates further from 0."
            ) from None
    spreads = {count: spread if count >= TASKS_AS_UNITS else 0.0 for count in tasks}
    chains = {
        value: population(calibrated(baseline, effect, value, doubt)) for value in set(spreads.values())
    }
    rows = []
    for test, policies in TESTS.items():
        conditions = [parse_condition(policy) for policy in policies]
        doses = [sum(condition.schedule) for condition in conditions]
        for count in spreads:
            row: dict[str, Any] = {"test": test, "tasks": count}
            for design, independent in (("forked", False), ("independent", True)):
                patterns = np.array(
                    [chain.patterns(doses, ROUNDS, independent) for chain in chains[spreads[count]]]
                )
                replicates = replicates_needed(patterns, doses, count, power, seed)
                calls = replicates and replicates * count * _calls(conditions, independent)
                row[design] = {"replicates": replicates, "calls": calls}
            rows.append(row)
    return rows


def _calls(conditions: list[Condition], independent: bool) -> int:
    """In one replicate of one task."""
    rehearsal = Rehearsal(Prompts(built_in_templates()), independent)
    return len(calls_to_come(rehearsal, [Position(Sketch("", one)) for one in conditions])[0])
