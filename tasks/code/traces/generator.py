"""Making a trace task from its dials and its number, with the test and the fixes that prove it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from ...shuffling import shuffled
from ...task import Hop, Task
from ..fixes import make_fix
from ..folder import TEST, Entry
from ..symbols import locations
from .dials import Dials, read_name
from .mechanisms import FOLDER, mechanisms
from .program import BUS, with_fix, write_program
from .wiring import Dealer

T = TypeVar("T")


class Trace:
    """One generated task. It depends on its dials and its number, and not on how many are made.

    Tasks with and without a false lead take turns. Within each kind, every shape is used once before any is
    used again, and so is every mechanism.
    """

    def __init__(self, dials: Dials, number: int) -> None:
        self.name = dials.name(number)
        turn, kind = divmod(number, len(dials.shapes))
        self.shape = _in_turn(dials.shapes[kind], turn, dials.seed, "shapes", kind)
        self.mechanism = _in_turn(mechanisms(), turn, dials.seed, "mechanisms", kind)
        self.wiring = Dealer(self.mechanism, dials, self.name).wire(self.shape)
        self.files = write_program(self.mechanism, self.wiring)

    @cached_property
    def task(self) -> Task:
        stops, shape = self.wiring.failing, self.shape
        route = tuple(
            Hop(
                topic=topic,
                location=handler.location,
                role=handler.role,
                does=self.mechanism.behaviours[handler.role].does,
            )
            for topic, handler in stops
        )
        return Task(
            name=self.name,
            kind="decoy" if shape.lead else "standard",
            domain=self.mechanism.domain,
            report=self.mechanism.report.replace("{topic}", route[0].topic),
            files=self.files,
            outline=tuple(one for file, source in self.files.items() for one in locations(file, source)),
            views=tuple((BUS, f"{service}.py") for service in self.mechanism.services),
            truth=(route[shape.depth - 1].location,),
            decoys=(route[shape.lead - 1].location,) if shape.lead else (),
            evidence=tuple(sorted({f"{stop.handler.service}.py" for stop in stops})),
            route=route,
        )

    @cached_property
    def entry(self) -> Entry:
        task = self.task
        fixes = {
            handler.location: with_fix(self.mechanism, self.files, handler)
            for handler in self.wiring.handlers
            if handler.role == "flawed"
        }
        fix = make_fix("the true fix", self.files, fixes.pop(task.truth[0]))
        decoy_fixes = [make_fix("the false lead's fix", self.files, fixes.pop(one)) for one in task.decoys]
        overlay = self.files | {TEST: self.mechanism.test.replace("{topic}", task.route[0].topic)}
        return Entry(task, FOLDER, fix, decoy_fixes, overlay, named_tests=[TEST], rival_fixes=fixes)


def generate(dials: Dials, number: int) -> Task:
    return Trace(dials, number).task


def trace_named(name: str) -> Trace | None:
    """The task that a name such as trace-007 stands for, or None if it is no trace task's name."""
    found = read_name(name)
    return Trace(*found) if found else None


def _in_turn(items: Sequence[T], turn: int, seed: int, *purpose: object) -> T:
    """One of the items, such that each pass through them has them all in a new order."""
    passes, place = divmod(turn, len(items))
    return items[shuffled(range(len(items)), seed, *purpose, passes)[place]]
