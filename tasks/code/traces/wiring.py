"""Dealing roles to handlers and handlers to topics, so that the failing route looks like any other.

A handler's role is drawn without regard to its name or place. Each handler serves as many topics as the
others, whether or not it is on the failing route, and all routes have their lengths from one range.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice, product
from typing import NamedTuple, TypeVar

from ...shuffling import shuffled
from ...task import Role
from .dials import Dials, Shape
from .mechanisms import Mechanism

T = TypeVar("T")
HANDLERS: dict[Role, int] = {"flawed": 4, "repairing": 2, "sound": 6}  # in each service
SHORTEST_ROUTE = 4
# The second halves of topics. A service uses as few as its table needs, and two more for variety.
EVENTS = (
    *("created", "updated", "requested", "approved", "confirmed", "reopened", "queued", "retried"),
    *("imported", "amended", "checked", "released", "received", "submitted", "reviewed", "merged"),
    *("scheduled", "resumed", "assigned", "verified", "flagged", "accepted", "renewed", "synced"),
)


class Handler(NamedTuple):
    service: str
    name: str
    role: Role
    value: str

    @property
    def location(self) -> str:
        return f"{self.service}.py::{self.name}"


class Stop(NamedTuple):
    """One row of a service's table. The next stop of its route gives it its next topic."""

    topic: str
    handler: Handler


@dataclass(frozen=True)
class Wiring:
    handlers: list[Handler]
    failing: list[Stop]
    others: list[list[Stop]]


@dataclass(frozen=True)
class Dealer:
    """Makes the draws for one task."""

    mechanism: Mechanism
    dials: Dials
    name: str  # of the task, so that tasks with other dials have other draws

    def wire(self, shape: Shape) -> Wiring:
        handlers = [one for service in self.mechanism.services for one in self._handlers(service)]
        stops = [one for service in self.mechanism.services for one in self._table(service, handlers)]
        stops = self.shuffled(stops, "stops")
        failing = [
            next(stop for stop in stops if stop.handler == handler)
            for handler in self._failing_handlers(shape, handlers)
        ]
        spare = [stop for stop in stops if stop not in failing]
        return Wiring(handlers, failing, self._other_routes(spare, shape))

    def shuffled(self, items: Iterable[T], *purpose: object) -> list[T]:
        return shuffled(items, self.dials.seed, self.name, *purpose)

    def _handlers(self, service: str) -> list[Handler]:
        parts = [
            (role, value)
            for role, behaviour in self.mechanism.behaviours.items()
            for value in self.shuffled(behaviour.values, "values", service)[: HANDLERS[role]]
        ]
        names = self.mechanism.services[service].handlers
        dealt = zip(names, self.shuffled(parts, "roles", service), strict=True)
        return [Handler(service, name, role, value) for name, (role, value) in dealt]

    def _table(self, service: str, handlers: list[Handler]) -> list[Stop]:
        subjects, size = self.mechanism.services[service].subjects, self.dials.routes
        events = EVENTS[: size // len(subjects) + 3]
        topics = self.shuffled(
            (f"{subject}.{event}" for subject, event in product(subjects, events)), "topics"
        )
        own = self.shuffled((one for one in handlers if one.service == service), "turns")
        return [Stop(topic, handler) for topic, handler in islice(zip(topics, cycle(own)), size)]

    def _failing_handlers(self, shape: Shape, handlers: list[Handler]) -> list[Handler]:
        """The handlers of the failing route, in order. None comes twice, and each hop changes service."""
        services: list[str] = []
        for hop in range(self._length(shape, "failing")):
            choices = [name for name in self.mechanism.services if name not in services[-1:]]
            services.append(self.shuffled(choices, "service", hop)[0])
        roles = {hop: _roles_at(hop, shape) for hop in range(1, len(services) + 1)}
        unused, chosen = self.shuffled(handlers, "handlers"), {}
        for hop in sorted(roles, key=lambda hop: len(roles[hop])):  # the hops with no choice of role go first
            fitting = (one for one in unused if one.service == services[hop - 1] and one.role in roles[hop])
            chosen[hop] = next(fitting)
            unused.remove(chosen[hop])
        return [chosen[hop] for hop in roles]

    def _other_routes(self, spare: list[Stop], shape: Shape) -> list[list[Stop]]:
        routes: list[list[Stop]] = []
        while spare:
            route = [spare.pop()]
            for _ in range(1, self._length(shape, len(routes))):
                onward = (stop for stop in spare if stop.handler.service != route[-1].handler.service)
                if stop := next(onward, None):
                    spare.remove(stop)
                    route.append(stop)
            routes.append(route)
        return routes

    def _length(self, shape: Shape, route: object) -> int:
        """A route may go on past the truth, so the last hop is no likelier to be guilty than another."""
        shortest = max(shape.depth, SHORTEST_ROUTE)
        return self.shuffled(range(shortest, shortest + 3), "length", route)[0]


def _roles_at(hop: int, shape: Shape) -> tuple[Role, ...]:
    if hop in (shape.lead, shape.depth):
        return ("flawed",)
    if hop == shape.repair:
        return ("repairing",)
    damaged = hop > shape.depth or (shape.lead and shape.repair and shape.lead < hop < shape.repair)
    # A repair also turns up where there is nothing to repair, so meeting one says nothing of a false lead.
    return ("sound",) if damaged else ("sound", "repairing")
