"""Getting each call of one model answered once: from the store, from a call in flight, or by asking."""

import asyncio
import os
import re
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from .config import Settings
from .errors import ModelError
from .models import connect
from .models.model import Model, RejectedError, TransientError
from .models.spec import ModelSpec
from .request import Reply, Request
from .store.journal import Journal
from .tally import Tally

CONCURRENCY = 8
LOCAL_SLOTS = 3
MAX_LOCAL_SLOTS = 16  # each holds a whole context in memory
LONGEST_WAIT = 900
GIVE_UP_AFTER = 10  # calls in a row that ran out of retries
BACKOFF = wait_exponential(multiplier=0.5, max=60) + wait_random(0, 0.25)


class StoppedError(Exception):
    """No new call may be made."""


@dataclass
class Brake:
    """Shared by all models. Once it is on, calls in flight finish and no other starts."""

    on: asyncio.Event = field(default_factory=asyncio.Event)
    error: BaseException | None = None

    def pull(self, error: BaseException | None = None) -> None:
        self.error = self.error or error
        self.on.set()

    def check(self) -> None:
        if self.on.is_set():
            raise StoppedError

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.on.wait(), seconds)


class Caller:
    def __init__(
        self, spec: ModelSpec, settings: Settings, journal: Journal, tally: Tally, brake: Brake
    ) -> None:
        self.spec, self.settings, self.journal, self.tally, self.brake = spec, settings, journal, tally, brake
        self.concurrency = settings.concurrency or CONCURRENCY
        if spec.provider == "local":
            self.concurrency = min(settings.concurrency or LOCAL_SLOTS, MAX_LOCAL_SLOTS)
        self.slots = asyncio.Semaphore(self.concurrency)
        self.resources = AsyncExitStack()
        self.opening: asyncio.Task[Model] | None = None
        # Calls in flight, and those that failed, so that their other askers do not send them again.
        self.asked: dict[bytes, asyncio.Task[Reply]] = {}
        self.exhausted_in_a_row = 0

    async def ask(self, request: Request) -> Reply:
        """Raises RejectedError, TransientError once retries have run out, or StoppedError."""
        if request.key not in self.asked:
            if reply := self.journal.find(request.key):
                return reply
            self.asked[request.key] = asyncio.create_task(self._call(request))
        return await self.asked[request.key]

    async def close(self) -> None:
        tasks = [*self.asked.values(), *filter(None, [self.opening])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.resources.aclose()

    async def _call(self, request: Request) -> Reply:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(self.settings.retries + 1),
            wait=_wait,
            sleep=self.brake.sleep,
            before_sleep=self._count_retry,
            reraise=True,
        )
        # The slot is held while waiting to retry, so that an overloaded server is sent less, and until the
        # reply is stored, so that a kill loses no more calls than there are slots.
        async with self.slots:
            try:
                reply: Reply = await retrying(self._attempt, request)
                self.journal.add_call(request, reply)
            except TransientError as error:
                self.exhausted_in_a_row += 1
                if self.exhausted_in_a_row >= GIVE_UP_AFTER:
                    advice = "Check the server, then run the same command again."
                    self.brake.pull(ModelError(f"{self.spec.name} keeps failing: {error}. {advice}"))
                raise
            except (RejectedError, StoppedError):
                raise
            except Exception as error:
                self.brake.pull(error)
                raise StoppedError from None
        del self.asked[request.key]
        self.exhausted_in_a_row = 0
        self.tally.calls += 1
        self.tally.input_tokens += reply.usage.input
        self.tally.output_tokens += reply.usage.output
        if self.tally.status.startswith("retrying"):
            self.tally.status = ""
        return reply

    async def _attempt(self, request: Request) -> Reply:
        self.brake.check()
        try:
            self.opening = self.opening or asyncio.create_task(self._open())
            model = await self.opening
            self.brake.check()
            self.tally.first_request_at = self.tally.first_request_at or time.monotonic()
            reply = await model.answer(request)
        except (ModelError, RejectedError, TransientError) as error:
            message = self._without_secrets(str(error))
            self.journal.add_error(request, message)
            if isinstance(error, TransientError):
                raise TransientError(message, error.wait) from None
            raise type(error)(
                f"{self.spec.name}: {message}" if isinstance(error, ModelError) else message
            ) from None
        text, detail, answered_by = map(_storable, (reply.text, reply.detail, reply.answered_by))
        return replace(reply, text=text, detail=detail, answered_by=answered_by)

    async def _open(self) -> Model:
        """On the first call that the store cannot answer, so that a repeat needs no key and no download."""
        connection = connect(self.spec, self.settings.url_of(self.spec), self.concurrency, self._report)
        model = await self.resources.enter_async_context(connection)
        weights = getattr(model, "weights", None)
        if weights and (others := set(self.journal.answered_by(self.spec.name)) - {weights}):
            raise ModelError(
                f"it is now {weights}, but this experiment ran {others.pop()}. Choose another --out."
            )
        return model

    def _report(self, status: str) -> None:
        self.tally.status = status

    def _count_retry(self, state: RetryCallState) -> None:
        self.tally.retries += 1
        self._report(f"retrying after {state.outcome and state.outcome.exception()}")

    def _without_secrets(self, message: str) -> str:
        """A server may quote the key that it was sent."""
        for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"):
            if len(secret := os.environ.get(name, "").strip()) >= 6:
                message = message.replace(secret, "[key]")
        return _storable(re.sub(r"\bsk-[\w-]{8,}", "[key]", message))


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    told = error.wait if isinstance(error, TransientError) else None
    return BACKOFF(state) if told is None else min(told, LONGEST_WAIT)


def _storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
