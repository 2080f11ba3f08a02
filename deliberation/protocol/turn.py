"""One seat's turn: any steps with tools, and then the reply that stands. Each call may be asked twice."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from ..tasks.code.patch import Patch
from ..tasks.code.tools import Look, Result, toolbox
from .prompts import Prompts
from .request import Message, Reply, Request
from .scratchpad import Scratchpad, parse
from .tools import LOOKS_A_STEP, split_looks

T = TypeVar("T")
Exchange = Generator[list[Request], list[Reply], T]

ASKED_AGAIN = ("truncated", "malformed")


class Step(NamedTuple):
    """A call that asked for tools, and what they showed."""

    attempts: tuple[Request, ...]
    results: tuple[Result, ...]


@dataclass(frozen=True)
class Turn:
    """One seat's part in one round. It is invalid if it has a cause. `attempts` are of its last call."""

    attempts: tuple[Request, ...]
    reply: Reply
    scratchpad: Scratchpad | None = None  # None for a patch, too
    cause: str | None = None
    detail: str = ""
    looks: tuple[Look, ...] = ()  # only while the turn goes on
    steps: tuple[Step, ...] = ()


def take_turns(requests: list[Request], prompts: Prompts) -> Exchange[list[Turn]]:
    """Play the seats' turns side by side. Each exchange has the next call of every seat that is not done."""
    seats = [_take_turn(request, prompts) for request in requests]
    waiting, turns = {seat: next(seat) for seat in seats}, {}
    while waiting:
        replies = yield list(waiting.values())
        for seat, reply in zip(list(waiting), replies, strict=True):
            try:
                waiting[seat] = seat.send(reply)
            except StopIteration as done:
                turns[seat] = done.value
                del waiting[seat]
    return [turns[seat] for seat in seats]


def judge(request: Request, reply: Reply) -> tuple[Turn, bool]:
    """The turn that this reply makes, and whether it stands or the seat is asked again."""
    turn = _read((request,), reply)
    return turn, bool(request.attempt) or turn.cause not in ASKED_AGAIN


def _take_turn(request: Request, prompts: Prompts) -> Generator[Request, Reply, Turn]:
    steps: list[Step] = []
    while True:
        turn = _read((request,), (yield request))
        if turn.cause in ASKED_AGAIN:
            again = replace(request, attempt=1, more_room=turn.cause == "truncated")
            turn = _read((request, again), (yield again))
        if not turn.looks:
            return replace(turn, steps=tuple(steps)) if steps else turn
        results = tuple(map(toolbox(request.run.task, request.view).use, turn.looks[:LOOKS_A_STEP]))
        steps.append(Step(turn.attempts, results))
        told = Message("user", prompts.results(request.run.task, results, request.steps_left - 1))
        messages = (*request.messages, Message("assistant", turn.reply.text), told)
        request = replace(request, messages=messages, step=request.step + 1)


def _read(attempts: tuple[Request, ...], reply: Reply) -> Turn:
    if reply.stop != "end":
        return Turn(attempts, reply, None, reply.stop, reply.detail)
    request = attempts[0]
    try:
        looks, text = split_looks(reply.text) if request.run.tools else ((), reply.text)
        if looks and request.steps_left:
            return Turn(attempts, reply, looks=looks)
        if request.for_patch:
            Patch.model_validate_json(text)
            return Turn(attempts, reply)
        return Turn(attempts, reply, parse(text, request.run.task, loosely=bool(request.run.tools)))
    except ValidationError as error:
        problem = error.errors()[0]
        detail = ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
    except ValueError as error:
        detail = str(error)
    return Turn(attempts, reply, None, "malformed", detail)
