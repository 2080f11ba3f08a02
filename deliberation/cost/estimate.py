"""What the rest of an experiment should cost, as a range, and what its two ends assume of a model."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache, partial
from math import ceil, inf
from typing import NamedTuple

from ..planning.plan import Group, Plan
from ..protocol.condition import Condition, condition_of
from ..protocol.rehearsal import Rehearsal, Sketch, Versions, versions_of
from ..protocol.request import Request, Run, Usage
from ..protocol.tools import LOOKS_A_STEP, first_steps, steps_in
from ..providers.names import provider_of
from ..store.journal import Journal
from ..store.playthrough import Playthrough
from ..store.usage import Measured
from ..tasks.code.tools import LONGEST_RESULT
from ..tasks.task import Task
from .forecast import Calls, Position, calls_to_come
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
    part: float  # of a scratchpad, when less than the whole is shared


class Exploring(NamedTuple):
    """What a seat does with tools, on average. It takes no more steps than it may."""

    first_steps: float  # in round 1
    later_steps: float
    result: float  # characters that a step brings back
    scratchpad: float = 1  # its length, over the mean of all replies. Those that ask for tools are shorter


class End(NamedTuple):
    """What one end of a range assumes."""

    top: bool  # then gates fork as early, and share as often, as they can
    tokenizer: Tokenizer
    exploring: Exploring
    hits: float  # the fraction of calls that read the cache. The others pay for it, and save nothing
    reply: Lengths = Lengths(0, 0)
    attempts: float = 1  # for each turn


BOTTOM = End(False, Tokenizer(4.5, 0, 10, 0.1), Exploring(0, 0, 0), hits=1)
# Current Claude models take about 2.5 characters to a token.
TOP = End(True, Tokenizer(2.4, 200, 45, 1), Exploring(inf, inf, LOOKS_A_STEP * LONGEST_RESULT), hits=0)
ASKING_FOR_A_PATCH = 100  # tokens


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
        self.conditions = plan.settings.conditions
        self.seated = {
            spec.name: list(dict.fromkeys(name for one in self.conditions for name in one.models(spec.name)))
            for spec in plan.settings.specs
        }
        self.models_begun = journal.models_asked() if journal else set()
        self.replicates_begun = journal.replicates() if journal else 0
        asked = {one.label for one in self.conditions}
        self.others = [condition_of(one) for one in journal.labels() if one not in asked] if journal else []
        self._opening = cache(self._opening_characters)
        self._tasks = cache(self._tasks_by_versions)
        sampling = plan.design.sampling
        self._calls = cache(
            partial(calls_to_come, Rehearsal(plan.prompts, sampling.independent, sampling.patches))
        )
        self._cost = cache(self._priced)
        self._rate = cache(lambda model: journal.highest_rate(model) if journal else 1.0)

    def positions(self, group: Group) -> tuple[Position, ...]:
        """Of the runs that are asked for, and of other complete ones, whose calls they may share."""
        model, unit, replicate = group
        journal, sampling = self.journal, self.plan.design.sampling
        begun = replicate < self.replicates_begun and not self.models_begun.isdisjoint(self.seated[model])
        positions, complete = [], []
        for versions, task in self._tasks(unit, self._rotation(group)).items():
            asked = self.plan.conditions_on(task) if task in self.plan.units[unit] else []
            if not (journal and begun):
                positions += [Position(Sketch(model, condition, versions)) for condition in asked]
                continue
            for condition in self.conditions + self.others:
                run, sketch = (
                    Run(model, task, condition, replicate, sampling),
                    Sketch(model, condition, versions),
                )
                if journal.status(run)[0] == "complete":
                    complete.append((run, sketch))
                elif condition in asked:
                    play = Playthrough(run, self.plan.prompts, journal, record=False)
                    positions.append(self._position(sketch, play))
        if journal and positions:
            positions += [
                Position(sketch, journal.shares(run) + (False,) * run.patches, _every_seat(run))
                for run, sketch in complete
            ]
        return tuple(positions)

    def calls(self, positions: tuple[Position, ...], top: bool) -> Counter[str]:
        """By model."""
        return Counter(
            call.model
            for call, _ in self._calls(positions)[top].values()
            for _ in range(1 + top * call.steps)
        )

    def cost(self, group: Group, positions: tuple[Position, ...], model: str, end: End) -> float:
        """Of the seats of one model."""
        return self._cost(group[1], self._rotation(group), positions, model, end)

    def _rotation(self, group: Group) -> int:
        """The first replicate in which the seats hold the same views as in this one."""
        _, unit, replicate = group
        return replicate % len(self.plan.units[unit][0].views)

    def _tasks_by_versions(self, unit: str, replicate: int) -> dict[Versions, Task]:
        """A set's stored tasks count even if they are not asked for now, since their calls can be shared."""
        tasks = self.plan.units[unit]
        if tasks[0].set:
            tasks = [task for task in self.plan.design.tasks.values() if task.unit == unit]
        return {versions_of(task, tasks, replicate): task for task in tasks}

    def _position(self, sketch: Sketch, play: Playthrough) -> Position:
        run, missing = play.run, play.catch_up()
        if any(request.run.condition.label != run.condition.label for request in missing):
            return Position(sketch)  # it waits for its pilot
        lacking = {request.seat for request in missing if request.key not in self.sent}
        closed = play.has_closed
        return Position(sketch, play.shares + (False,) * closed, _every_seat(run) - lacking)

    def _priced(
        self, unit: str, replicate: int, positions: tuple[Position, ...], model: str, end: End
    ) -> float:
        price, output = self.terms.prices[model], round(end.reply.billed)
        batched = self.terms.spending.batch and provider_of(model).batches
        calls = {key: one for key, one in self._calls(positions)[end.top].items() if one[0].model == model}
        total = 0.0
        for shape, chance in self._shapes(unit, replicate, calls, end):
            old, own, new = map(round, shape[:3])
            miss = Usage(old, own + new, 0, output)
            if not old:  # an opening, which another replicate may have cached, or a patch
                hit = miss if end.top else Usage(0, 0, new, output)
            elif shape.closing:
                hit = Usage(own + new, 0, old, output)
            else:
                hit = Usage(0, new + own * (not shape.twin), old + own * shape.twin, output)
            plain = price.of(Usage(old + own + new, 0, 0, output), batched)
            on_hit = price.of(hit, batched) if end.top else min(price.of(hit, batched), plain)
            total += chance * (end.hits * on_hit + (1 - end.hits) * max(price.of(miss, batched), plain))
        return total * end.attempts * self._rate(model)

    def _shapes(self, unit: str, replicate: int, calls: Calls, end: End) -> Iterator[tuple[Shape, float]]:
        """Each with the chance that it is sent. A peer's scratchpad is taken to be as long as one's own."""
        tasks, followed = self._tasks(unit, replicate), set()
        tokenizer, exploring, reply = end.tokenizer, end.exploring, end.reply.quoted
        results = exploring.result / tokenizer.characters + tokenizer.follow_up
        for call, (_, condition, versions) in calls.values():
            characters = self._opening(tasks[versions].name, condition, call.seat, replicate)
            opening = characters / tokenizer.characters + tokenizer.preamble
            at_first = first_steps(tasks[versions], condition.team)
            peer = reply * (exploring.scratchpad if at_first else 1)
            peer *= 1 if condition.team.share == "whole" else tokenizer.part
            heard = [tokenizer.follow_up + peers * peer for peers in call.heard]
            # By round, each of our messages: its tokens and its chance. The seat replies to each.
            rounds = []
            for number, tokens in enumerate([opening, *heard], 1):
                wanted = exploring.first_steps if number == 1 else exploring.later_steps
                steps = min(wanted, steps_in(number, at_first))
                rounds.append([(tokens, 1.0), *((results, min(steps - n, 1)) for n in range(ceil(steps)))])
            before = sum((tokens + reply) * chance for sent in rounds[:-1] for tokens, chance in sent)
            for tokens, chance in rounds[-1]:
                if call.for_patch:  # its schema is another, so the cache holds nothing of it
                    yield Shape(0, 0, before + tokens + ASKING_FOR_A_PATCH, False, True), chance
                elif before:
                    yield Shape(before - reply, reply, tokens, call.follows in followed, call.closing), chance
                else:
                    yield Shape(0, 0, opening, False, call.closing), chance
                before += tokens + reply
            followed.add(call.follows)

    def _opening_characters(self, name: str, condition: Condition, seat: int, replicate: int) -> int:
        task = self.plan.design.tasks[name]
        opening = self.plan.prompts.opening(task, condition, seat, replicate)
        request = Request(Run("", task, condition, replicate, self.plan.design.sampling), seat, 1, ())
        return len(opening) + len(json.dumps(request.schema))


def _every_seat(run: Run) -> frozenset[int]:
    return frozenset(range(len(run.condition.seats)))


UNKNOWN_REPLY = (150, 1500)  # tokens, for a model that has not answered yet
SPREAD = 0.05  # around a stated length
STORED_SPREAD = 0.15  # around the stored mean, since replies change with the round and the task
TOKEN_SPREAD = 0.1  # around the stored characters to a token
HIT_SPREAD = 0.25  # around the stored fraction of calls that read the cache
BATCH_HITS = 0.3  # the least that Anthropic calls typical of a batch
STEP_SPREAD = 0.15  # around the stored steps with tools, and what each brought back


def assume(measured: Measured | None, source: str, stated: int | None, room: int) -> tuple[End, End, str]:
    """The bottom, the top, and the length of a reply in words. `source` says where `measured` is from."""
    ends = []
    for end, sign, unknown in zip((BOTTOM, TOP), (-1, 1), UNKNOWN_REPLY, strict=True):
        if stated:
            billed = quoted = stated * (1 + sign * SPREAD)
        elif measured:
            visible = measured.reply_characters / (measured.characters or end.tokenizer.characters)
            scale = 1 + sign * STORED_SPREAD
            billed, quoted = measured.reply_tokens * scale, min(measured.reply_tokens, visible) * scale
        else:
            billed = quoted = min(unknown, room)
        end = _narrowed(end, measured, sign) if measured else end
        ends.append(end._replace(reply=Lengths(billed, quoted)))
    bottom, top = ends
    if stated:
        return bottom, top, f"{stated:,} (stated)"
    if measured:
        return bottom, top, f"{measured.reply_tokens:,.0f} ({source})"
    return bottom, top, f"{bottom.reply.billed:,} to {top.reply.billed:,} (assumed)"


def _narrowed(end: End, measured: Measured, sign: int) -> End:
    if measured.characters:  # which takes in what the API adds to a prompt
        characters = measured.characters * (1 - sign * TOKEN_SPREAD)
        end = end._replace(tokenizer=end.tokenizer._replace(characters=characters, preamble=0))
    if measured.hits is not None:
        most = BATCH_HITS if end.top and measured.hits_are_live else 1
        end = end._replace(hits=min(max(measured.hits - sign * HIT_SPREAD, 0), most))
    if tools := measured.tools:
        scale = 1 + sign * STEP_SPREAD
        later = end.exploring.later_steps if tools.later_steps is None else tools.later_steps * scale
        longer = tools.scratchpad_characters / max(measured.reply_characters, 1)
        end = end._replace(
            exploring=Exploring(tools.first_steps * scale, later, tools.result_characters * scale, longer)
        )
    return end._replace(attempts=measured.attempts) if end.top else end
