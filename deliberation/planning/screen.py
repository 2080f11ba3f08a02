"""The conditions that a screen runs, and keeping its calls apart from any study's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import InputError
from ..protocol.condition import Condition
from ..tasks.code.sets import LAYOUTS
from ..tasks.task import Task

# Each is one question to each seat, with no talk.
NO_SOURCE, ONE_VIEW, ALL_SOURCE = "NEVER+agents=1+rounds=0+views=none", "NEVER+rounds=0", "SOLO+rounds=0"
CONDITIONS = (NO_SOURCE, ONE_VIEW, ALL_SOURCE)
REPLICATES = 20  # 100 calls a task, where a study of 20 replicates makes 1,200 or more


def not_for_a_study(folder: Path) -> InputError:
    return InputError(
        f"{folder} holds a screen. A study would be biased if it reused the calls by which its tasks were "
        "chosen, so choose another --out."
    )


def require_only_a_screen(
    conditions: Iterable[Condition], units: Iterable[Sequence[Task]], folder: Path
) -> None:
    if any(condition.label not in CONDITIONS for condition in conditions):
        raise not_for_a_study(folder)
    for first, *others in units:
        if first.set and LAYOUTS.get(1 + len(others)) != first.layout:
            raise InputError(
                f"{first.name} is part of the set {first.set}, and a screen judges whole sets. Name the set."
            )
