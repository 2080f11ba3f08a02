"""What the rest of an experiment should cost, as a range. Nothing is sent or written."""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..forecast import Group
from ..plan import Plan
from ..play import Play
from ..prompts import Prompts
from ..request import Run, Usage
from ..scratchpad import schema
from ..store.journal import Journal
from .calls_to_come import Calls, Position, calls_to_come
from .terms import Terms


class Lengths(NamedTuple):
    """Of a reply, in tokens. Thinking is billed, and is not part of what later prompts quote."""

    billed: float
    quoted: float


class Tokenizer(NamedTuple):
    """Claude's is not public, so each end of a range assumes one."""

    characters: float  # to a token
    preamble: int  # tokens that the API adds to explain a schema
    follow_up: int  # tokens of our own in each later message


LEAN = Tokenizer(4.5, 0, 10)
RICH = Tokenizer(2.8, 200, 40)


class Shape(NamedTuple):
    """The tokens of one call's prompt."""

    old: float  # sent before, in this conversation
    own: float  # the seat's last reply
    new: float
    twin: bool  # another call in the round is the same up to the end of `own`
    closing: bool


class Estimator:
    def __init__(
        self, plan: Plan, terms: Terms, journal: Journal | None, sent: Collection[bytes] = ()
    ) -> None:
        """`sent` are the keys of calls in open batches, which need not be made again."""
        self.plan, self.terms, self.journal, self.sent = plan, terms, journal, sent
        self.prompts = Prompts(plan.design.templates)
        self.conditions = plan.settings.conditions
        self.models_begun = journal.models_asked() if journal else set()
        self.replicates_begun = journal.replicates() if journal else 0
        self._opening = cache(self._opening_characters)
        self._calls = cache(calls_to_come)
        self._cost = cache(self._priced)

    def positions(self, group: Group) -> tuple[Position, ...]:
        model, task, replicate = group
        if not self.journal or model not in self.models_begun or replicate >= self.replicates_begun:
            return tuple(Position(one, (), tuple(range(one.team.agents))) for one in self.conditions)
        positions = []
        for condition in self.conditions:
            run = Run(model, self.plan.design.tasks[task], condition, replicate, self.plan.design.sampling)
            if self.journal.status(run)[0] != "complete":
                play = Play(run, self.prompts, self.journal, record=False)
                if missing := play.catch_up():
                    seats = tuple(request.seat for request in missing if request.key not in self.sent)
                    positions.append(Position(condition, play.shares, seats))
        return tuple(positions)

    def calls(self, positions: tuple[Position, ...]) -> tuple[int, int]:
        fewest, most = self._calls(positions, self.plan.design.sampling.independent)
        return sum(map(len, fewest.values())), sum(map(len, most.values()))

    def cost(self, group: Group, positions: tuple[Position, ...], reply: Lengths, top: bool) -> float:
        model, task, replicate = group
        rotation = replicate % len(self.plan.design.tasks[task].views)
        return self._cost((model, task, rotation), positions, reply, top)

    def tops(self, group: Group, replies: Sequence[Lengths]) -> list[float]:
        positions = self.positions(group)
        return [self.cost(group, positions, reply, top=True) for reply in replies]

    def _priced(self, group: Group, positions: tuple[Position, ...], reply: Lengths, top: bool) -> float:
        """At the bottom the cache always hits. At the top it is paid for, and saves nothing."""
        price, output = self.terms.prices[group[0]], round(reply.billed)
        batched = self.terms.spending.batch and group[0].startswith("anthropic/")
        calls = self._calls(positions, self.plan.design.sampling.independent)[top]
        total = 0.0
        for shape in self._shapes(group, calls, reply.quoted, RICH if top else LEAN):
            old, own, new = map(round, shape[:3])
            if not old:  # an opening, which another replicate may have cached
                cached = Usage(0, new, 0, output) if top else Usage(0, 0, new, output)
            elif top:
                cached = Usage(old, own + new, 0, output)
            elif shape.closing:
                cached = Usage(own + new, 0, old, output)
            else:
                cached = Usage(0, new + own * (not shape.twin), old + own * shape.twin, output)
            plain = Usage(old + own + new, 0, 0, output)
            total += (max if top else min)(price.of(cached, batched), price.of(plain, batched))
        return total

    def _shapes(self, group: Group, calls: Calls, reply: float, tokenizer: Tokenizer) -> Iterator[Shape]:
        _, task, replicate = group
        for node, seats in calls.items():
            heard = [tokenizer.follow_up + share * (node.agents - 1) * reply for share in node.shares]
            twin = node.shares[-1:] == (True,) and node._replace(shares=(*node.shares[:-1], False)) in calls
            for seat in seats:
                view = self.plan.design.tasks[task].view(seat, replicate)
                opening = self._opening(task, view, node.agents) / tokenizer.characters + tokenizer.preamble
                if heard:
                    old = opening + sum(reply + tokens for tokens in heard[:-1])
                    yield Shape(old, reply, heard[-1], twin, node.closing)
                else:
                    yield Shape(0, 0, opening, False, node.closing)

    def _opening_characters(self, name: str, view: tuple[str, ...], agents: int) -> int:
        task = self.plan.design.tasks[name]
        return len(self.prompts.opening(task, view, agents, False)) + len(json.dumps(schema(task.outline)))
