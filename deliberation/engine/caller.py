"""Getting each live call of one model answered once: from the store, from a call in flight, or by asking."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, nullcontext

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from ..errors import ModelError
from ..protocol.request import Reply, Request
from ..providers.client import (
    CUT,
    CallError,
    Client,
    ContextError,
    NotYetError,
    RejectedError,
    TransientError,
    dropped_messages,
    ran_out_of_context,
)
from ..providers.names import ModelSpec, room_of
from ..settings.settings import Settings
from ..store.playthrough import Playthrough
from .budget import Budget, PendingCall
from .cancellation import StoppedError, StopSignal
from .connection import Connection, storable, without_secrets
from .hopeless import EarlyStop
from .pacing import Pacer
from .tally import Tally

STAYS_WARM = 240  # seconds. An entry lasts five minutes from its last use


class Warming:
    def __init__(self) -> None:
        self.first: dict[Hashable, asyncio.Event] = {}
        self.openings_sent: dict[Hashable, float] = {}

    @asynccontextmanager
    async def in_order(self, request: Request) -> AsyncIterator[None]:
        """Replicates have their openings in common, and forks all but their last message."""
        opening = len(request.messages) == 1
        prefix = request.messages if opening else request.messages[:-1]
        if opening:
            last, self.openings_sent[prefix] = self.openings_sent.get(prefix, -math.inf), time.monotonic()
            follows = time.monotonic() - last < STAYS_WARM
        else:
            follows = request.is_last  # it writes nothing for others to wait for
        if prefix in self.first:
            await self.first[prefix].wait()
            follows = True
        if follows:
            yield
            return
        done = self.first[prefix] = asyncio.Event()
        try:
            yield
        finally:
            del self.first[prefix]
            done.set()


LONGEST_WAIT = 900
GIVE_UP_AFTER = 10  # calls in a row that ran out of retries
MOST_DEFERRALS = 30  # of one call, which come to about twenty minutes
BACKOFF = wait_exponential(multiplier=0.5, max=60) + wait_random(0, 0.25)


class Caller:
    def __init__(self, spec: ModelSpec, settings: Settings, budget: Budget) -> None:
        self.spec, self.retries, self.budget = spec, settings.retries, budget
        self.journal, self.tally, self.stop = budget.ledger.journal, budget.tally, budget.stop
        limits = spec.provider.concurrency
        slots, most = (min(settings.concurrency or n, limits.most) for n in (limits.default, limits.grows_to))
        self.connection = Connection(spec, settings, slots, self.journal, self.tally)
        self.pacer = Pacer(slots, most, self.stop)
        self.warming = Warming() if spec.provider.warms_cache else None
        self.early_stop = EarlyStop(spec.name, settings, self.stop, self.journal)
        # Calls in flight, and those that failed, so that their other askers do not send them again.
        self.asked: dict[bytes, asyncio.Task[Reply]] = {}
        self.exhausted_in_a_row = 0

    async def ask(self, request: Request, play: Playthrough) -> Reply:
        """Raises RejectedError, TransientError once retries have run out, or StoppedError."""
        if request.key not in self.asked:
            if reply := self.journal.find(request.key):
                return reply
            self.asked[request.key] = asyncio.create_task(self._call(request, play))
        return await self.asked[request.key]

    async def close(self) -> None:
        tasks = list(self.asked.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.connection.close()

    async def _call(self, request: Request, play: Playthrough) -> Reply:
        """A call that is told to come back later waits with no slot, so that others go on meanwhile."""
        for deferral in range(MOST_DEFERRALS):
            try:
                return await self._call_in_a_slot(request, play)
            except NotYetError as error:
                await self.stop.sleep(min(max(error.wait or 0, min(0.05 * 2**deferral, 60)), LONGEST_WAIT))
        return await self._call_in_a_slot(request, play)

    async def _call_in_a_slot(self, request: Request, play: Playthrough) -> Reply:
        retry = retrying(self.retries, self.stop, self.tally, but=NotYetError)
        # The slot is held while waiting to retry, so that an overloaded server is sent less, and until the
        # reply is stored, so that a kill loses no more calls than there are slots.
        in_order = self.warming.in_order(request) if self.warming else nullcontext()
        async with in_order, self.pacer.slot(play.rank):
            try:
                reply: Reply | None = None
                while reply is None:
                    reply = await retry(self._attempt, request, play)
            except (NotYetError, StoppedError):
                raise
            except TransientError as error:
                self.exhausted_in_a_row += 1
                if self.exhausted_in_a_row >= GIVE_UP_AFTER:
                    advice = "Check the server, then run the same command again."
                    self.stop.request(ModelError(f"{self.spec.name} keeps failing: {error}. {advice}"))
                raise
            except RejectedError as error:
                self._judge(request, error)
                raise
            except Exception as error:
                self.stop.request(self.connection.fatal(error))
                raise StoppedError from None
            self._judge(request, reply)
        del self.asked[request.key]
        self.exhausted_in_a_row = 0
        if self.tally.status.startswith("retrying"):
            self.tally.status = ""
        return reply

    def _judge(self, request: Request, outcome: Reply | RejectedError) -> None:
        self.early_stop.note(request, outcome)
        self.early_stop.stop_if_hopeless()
        self.pacer.wary = self.early_stop.doubtful

    async def _attempt(self, request: Request, play: Playthrough) -> Reply | None:
        """Stores the reply. None if the budget left it too little room, so that it must be asked again."""
        self.stop.check()
        model = await self.connection.model()
        turn = await self.pacer.turn()
        self.tally.first_request_at = self.tally.first_request_at or time.monotonic()
        try:
            reply = await (self._buy if self.spec.provider.paid else self._get)(model, request, play)
        except (ModelError, CallError) as error:
            error.args = (without_secrets(error),)
            if isinstance(error, ContextError) and (advice := self.spec.provider.more_context):
                error.args = (f"{error}. {advice.rstrip('.')}",)
            self.journal.add_error(request.key, str(error))
            if (
                isinstance(error, TransientError)
                and error.status == 429
                and not isinstance(error, NotYetError)
            ):
                self.pacer.refused(turn, min(error.wait or 0, LONGEST_WAIT), getattr(model, "limits", {}))
            raise
        if reply:
            self.pacer.answered(turn, reply.usage, getattr(model, "limits", {}))
        return reply

    async def _answer(self, model: Client, request: Request, play: Playthrough) -> Reply:
        """A reply to a conversation that the server cut is no answer to the question that was asked."""
        reply = storable(await model.answer(request))
        if self.spec.provider.more_context and (
            dropped_messages(
                [text for _, text in request.messages], reply.usage.input, play.last_count(request)
            )
            or ran_out_of_context(reply, room_of(request))
        ):
            error = ContextError(CUT)
            error.usage = reply.usage
            raise error
        return reply

    async def _get(self, model: Client, request: Request, play: Playthrough) -> Reply:
        reply = await self._answer(model, request, play)
        self.journal.add_call(request, reply)
        self.tally.count(reply.usage)
        return reply

    async def _buy(self, model: Client, request: Request, play: Playthrough) -> Reply | None:
        [hold] = await self.budget.reserve([PendingCall(request, play.input_ceiling(request))], batched=False)
        self.budget.ledger.record(hold)
        try:
            reply = await self._answer(model, hold.request or request, play)
        except (ModelError, CallError) as error:
            self.budget.fail(hold, error)
            raise
        return reply if self.budget.settle(hold, reply) else None


def retrying(
    retries: int, stop: StopSignal, tally: Tally, but: type[Exception] | None = None
) -> AsyncRetrying:
    def count(state: RetryCallState) -> None:
        tally.retries += 1
        if error := state.outcome and state.outcome.exception():
            tally.status = f"retrying after {without_secrets(error)}"

    return AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, TransientError) and type(error) is not but),
        stop=stop_after_attempt(retries + 1),
        wait=_wait,
        sleep=stop.sleep,
        before_sleep=count,
        reraise=True,
    )


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    told = error.wait if isinstance(error, TransientError) else None
    return BACKOFF(state) if told is None else min(told, LONGEST_WAIT)
