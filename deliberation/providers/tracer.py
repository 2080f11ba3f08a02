"""The tracer: a scripted seat for trace tasks, and the reference that a real model is set beside.

It knows which lines of code are flaws and which are repairs, as an expert would. Of its task it knows only
the words that its seat was sent. It follows the failing order or ticket as far as its own files and its
teammates' reports go, says what it found at each hop, and names the latest flaw that no later hop undoes.
"""

import json
import re
from contextlib import nullcontext
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ..protocol.request import Reply, Request
from ..protocol.tools import LOOKS_A_STEP
from ..tasks.code.traces.mechanisms import Mechanism, mechanisms
from ..tasks.code.traces.program import BUS
from ..tasks.task import NOWHERE, Role, file_of
from .provider import Target
from .simulated import made_up_reply

ENTRY = re.compile(r'entered at the topic "([\w.]+)"')
LOCATION = re.compile(r"\b(\w+\.py::(\w+))")
FILE = re.compile(r"^\w+\.py$", re.MULTILINE)  # in the list that a seat with tools is given
# "cart.updated": (award_points, "invoice.queued")
ROW = re.compile(r'"([\w.]+)": \((\w+), (?:None|"([\w.]+)")\)')
# def award_points(order):\n    total = order["total"] // 1
HANDLER = re.compile(r"def (\w+)\(\w+\):\n[\d ]+\w+ = (.+)")  # the tools put a number before each line
# What `KnownHop` prints.
FINDING = re.compile(r"\b(\w+\.\w+) goes to (\S+), which ([\w ]+), and (?:ends there|then to (\w+\.\w+))")


class KnownHop(NamedTuple):
    topic: str
    location: str
    does: str
    onward: str  # the next topic, or "" at the end of the route

    def __str__(self) -> str:
        end = f"then to {self.onward}" if self.onward else "ends there"
        return f"{self.topic} goes to {self.location}, which {self.does}, and {end}."


class Reading:
    """What a seat can work out from the words that it has been sent."""

    def __init__(self, request: Request) -> None:
        texts = [*(message.text for message in request.messages), json.dumps(request.schema)]

        def find(pattern: re.Pattern[str]) -> list[Any]:
            return [match for text in texts for match in _matches(pattern, text)]

        self.text = "\n".join(texts)
        self.values = dict(find(HANDLER))  # the first expression of each handler that it has read
        locations = {handler: location for location, handler in find(LOCATION)}
        known = {found[0]: KnownHop(*found) for found in find(FINDING)}
        for topic, handler, onward in find(ROW):
            if handler in locations and (idiom := _idioms().get(self.values.get(handler, ""))):
                known[topic] = KnownHop(topic, locations[handler], idiom.does, onward)

        entry = ENTRY.search(self.text)
        self.route: list[KnownHop] = []
        self.next_topic = entry[1] if entry else "the entry"  # it is "" once the whole route is known
        while self.next_topic in known:
            self.route.append(known.pop(self.next_topic))
            self.next_topic = self.route[-1].onward

    @property
    def suspect(self) -> KnownHop | None:
        """The last hop that changed the request, if that was a flaw and not a repair."""
        changes = [hop for hop in self.route if _roles().get(hop.does) in ("flawed", "repairing")]
        return changes[-1] if changes and _roles()[changes[-1].does] == "flawed" else None


class Tracer:
    async def answer(self, request: Request) -> Reply:
        reading = Reading(request)
        if request.steps_left and (looks := _looks(reading)):
            return made_up_reply(request, {"look": looks[:LOOKS_A_STEP]})
        return made_up_reply(request, _patch(reading) if request.for_patch else _report(reading))


def connect(target: Target) -> nullcontext[Tracer]:
    return nullcontext(Tracer())


def _report(reading: Reading) -> dict[str, object]:
    suspect, topic = reading.suspect, reading.next_topic
    reach = f"is known as far as {topic}" if topic else "is known to its end"
    if not suspect:
        hypothesis, confidence = "No hop so far leaves the request damaged.", 0.0
    elif topic:
        hypothesis, confidence = f"{suspect.location} {suspect.does}, unless a later hop undoes that.", 0.5
    else:
        hypothesis, confidence = f"{suspect.location} {suspect.does}, and no later hop undoes that.", 1.0
    return {
        "findings": [str(hop) for hop in reading.route],
        "explanation": f"Scripted: the route {reach}.",
        "hypothesis": hypothesis,
        "location": suspect.location if suspect else NOWHERE,
        "confidence": confidence,
    }


def _looks(reading: Reading) -> list[dict[str, object]]:
    """The uses of tools that it still needs: a search for the next topic, and a read of each service.

    It knows what it has done already from the summaries that head the tools' results.
    """
    looks: list[dict[str, object]] = []
    row = f'"{reading.next_topic}":'
    if reading.next_topic and f"search . for {json.dumps(row)}" not in reading.text:
        looks.append({"tool": "search", "path": ".", "text": row})
    for file in dict.fromkeys(FILE.findall(reading.text)):
        if file != BUS and f"read {file}, " not in reading.text:
            looks.append({"tool": "read", "path": file})
    return looks


def _patch(reading: Reading) -> dict[str, object]:
    """Only a seat that has read its suspect can cure it."""
    location = reading.suspect.location if reading.suspect else ""
    handler = location.partition("::")[2]
    if not (idiom := _idioms().get(value := reading.values.get(handler, ""))):
        return {"edits": []}
    old, new = idiom.mechanism.fix(handler, value)
    return {"edits": [{"path": file_of(location), "old": old, "new": new}]}


@lru_cache(4096)
def _matches(pattern: re.Pattern[str], text: str) -> list[Any]:
    """A conversation only grows, so most of its messages have been searched before."""
    return pattern.findall(text)


class Idiom(NamedTuple):
    mechanism: Mechanism
    role: Role
    does: str


@cache
def _idioms() -> dict[str, Idiom]:
    """What each expression that can open a handler does to a request."""
    return {
        value: Idiom(mechanism, role, behaviour.does)
        for mechanism in mechanisms()
        for role, behaviour in mechanism.behaviours.items()
        for value in behaviour.values
    }


@cache
def _roles() -> dict[str, Role]:
    """The role that the words of a finding stand for."""
    return {idiom.does: idiom.role for idiom in _idioms().values()}
