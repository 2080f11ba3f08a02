"""Driving many round loops at once, showing their progress, and stopping them without losing a call."""

import asyncio
import math
import signal
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import groupby
from operator import attrgetter

from ..cost.estimate import Estimator
from ..cost.terms import Terms
from ..planning.plan import Plan, group_of
from ..progress import LOG_EVERY, progress_bar
from ..protocol.request import Reply, Run
from ..providers.client import RejectedError, TransientError
from ..store.journal import Journal
from ..store.ledger import Ledger
from ..store.playthrough import Playthrough
from ..text import count
from .admission import ActiveRuns
from .batches import Batches, Waves
from .budget import Budget
from .caller import Caller
from .cancellation import StopSignal
from .tally import Tally

RUNS_A_SLOT = 4  # forked runs wait on the same calls, so it takes several to keep one slot busy


class Scheduler:
    def __init__(
        self, plan: Plan, terms: Terms, journal: Journal, tally: Tally, later: Iterator[Plan]
    ) -> None:
        """`later` are the stages that follow `plan`, if it is to stop early."""
        self.settings, self.tally, self.later = plan.settings, tally, later
        self.stop = StopSignal()
        ledger = Ledger(journal, terms.prices, capped=terms.spending.budget is not None)
        self.budget = Budget(terms, ledger, tally, self.stop)
        self.terms, self.journal = terms, journal
        self._begin(plan)

    def _begin(self, stage: Plan) -> None:
        self.active = ActiveRuns(stage, self.budget, Estimator(stage, self.terms, self.journal))

    async def run(self) -> None:
        """Finish every run that can be finished. Raises whatever caused a stop."""
        callers = {spec.name: Caller(spec, self.settings, self.budget) for spec in self.settings.all_specs}
        try:
            await self._stage(callers)
            for stage in self.later:
                if self.stop.requested.is_set():
                    break
                self._begin(stage)
                await self._stage(callers)
        finally:
            for caller in callers.values():
                await caller.close()
        if self.stop.error:
            raise self.stop.error

    async def _stage(self, callers: dict[str, Caller]) -> None:
        if any(condition.team.models for condition in self.settings.conditions):
            await self._drive(None, callers)  # a mixed team waits on all of its models
        else:
            await asyncio.gather(*(self._drive(name, {name: caller}) for name, caller in callers.items()))

    def _drive(self, model: str | None, callers: dict[str, Caller]) -> Coroutine[None, None, None]:
        """The runs of one model, or of all. Open batches are taken onto the books before anything is sent."""
        able = [caller for caller in callers.values() if caller.spec.provider.batches]
        batches = {one.spec.name: Batches(one.connection, self.settings, self.budget) for one in able}

        async def drive() -> None:
            with self.stop.catching():
                for name, one in batches.items():
                    await self._collect(name, one)
                if batches and self.settings.batch:
                    await Waves(self.active, batches, callers).run(self.active.runs(model))
                else:
                    await self._live(self.active.runs(model), callers)

        return drive()

    async def _collect(self, model: str, batches: Batches) -> None:
        if batches.inherited and not self.settings.batch:
            calls = count(sum(len(batch.holds) for batch in batches.inherited), "call")
            self.tally.notes.append(
                f"{model} has {calls} in open batches. They are collected first, so that none is paid for "
                "twice. To go on sooner, cancel the batches in the Console."
            )
        with batches.connection.named_errors():
            await batches.collect_inherited()

    async def _live(self, runs: Iterator[Run], callers: dict[str, Caller]) -> None:
        """A local server keeps one conversation a slot, so more runs at once would only evict each other.

        For the same reason it plays a replicate's runs in turn, each forking from the one before.
        """
        playing = 0
        local = next(
            (one for one in callers.values() if one.spec.provider.concurrency.keeps_conversations), None
        )

        def has_room() -> bool:
            if local:
                return playing < math.ceil(local.pacer.slots / self.settings.agents)
            return playing < sum(int(caller.pacer.slots) for caller in callers.values()) * RUNS_A_SLOT

        async def play_out(play: Playthrough, then: list[Run]) -> None:
            nonlocal playing
            with self.stop.catching():
                await self._play(play, callers)
                for run in then:
                    await self._play(await self.active.start(run), callers)
            playing -= 1

        async with asyncio.TaskGroup() as plays:
            with self.stop.catching():  # raised, an error would cancel calls that are paid for
                for _, (first, *rest) in groupby(runs, group_of if local else attrgetter("identity")):
                    await self.stop.until(has_room)
                    plays.create_task(play_out(await self.active.start(first), rest))
                    playing += 1

    async def _play(self, play: Playthrough, callers: dict[str, Caller]) -> None:
        while play.requests:
            # It waits for every seat even if one fails, so that no paid reply is dropped.
            asked = (callers[request.model].ask(request, play) for request in play.requests)
            results = await asyncio.gather(*asked, return_exceptions=True)
            if failures := [one for one in results if isinstance(one, RejectedError | TransientError)]:
                return self.active.end(play, failures)
            if errors := [one for one in results if isinstance(one, BaseException)]:
                raise errors[0]
            play.advance([one for one in results if isinstance(one, Reply)])
        return self.active.end(play)


GRACE, PAID_GRACE = 10, 120  # seconds that calls in flight get after Ctrl-C
BATCH_LOG_EVERY = 120  # seconds
STOPPING = "Stopping once the calls in flight are stored. Ctrl-C again drops them."


def supervise(scheduler: Scheduler, notify: Callable[[str], None], progress: bool) -> None:
    """Run the scheduler in a thread of its own. Raises KeyboardInterrupt if a signal stopped it.

    Ctrl-C then cannot land in the middle of a commit, and a notebook's event loop is no obstacle.
    """
    tally, stop, abandon = scheduler.tally, threading.Event(), threading.Event()
    grace = PAID_GRACE if any(spec.provider.paid for spec in scheduler.settings.all_specs) else GRACE
    display = progress_bar(log_every=BATCH_LOG_EVERY if tally.batched else LOG_EVERY)

    async def obey() -> None:
        task = asyncio.create_task(scheduler.run())
        while not task.done() and not abandon.is_set():
            await asyncio.wait([task], timeout=0.05)
            if stop.is_set():
                scheduler.stop.request()
        task.cancel()
        await task

    def show(urgent: bool = False) -> None:
        while tally.notes:
            notify(tally.notes.pop(0))
        if bar:
            status = STOPPING if stop.is_set() else tally.status[:1].upper() + tally.status[1:]
            bar.show(tally.calls, tally.calls + tally.calls_left, str(tally), status, urgent)

    with (
        _stopping_on_signals(stop),
        display if progress else nullcontext() as bar,
        ThreadPoolExecutor(1) as thread,
    ):
        done = thread.submit(asyncio.run, obey())
        try:
            while not done.done() and not stop.is_set():
                show()
                wait([done], 0.2)
            if stop.is_set():
                raise KeyboardInterrupt
        except BaseException:
            try:
                stop.set()
                deadline, first = time.monotonic() + (grace if tally.first_request_at else 0), True
                while not done.done() and time.monotonic() < deadline:
                    # The terminal or the pipe may be gone. On a broken pipe, rich raises SystemExit.
                    with suppress(OSError, SystemExit):
                        show(urgent=first)
                    first = False
                    wait([done], 0.1)
            finally:
                abandon.set()
            raise
        done.result()


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """SIGTERM is taken for Ctrl-C. SIGHUP comes twice from a closing terminal, so it never drops a call.

    A signal that the program ignores, as under nohup, or has its own handler for, is left alone.
    """
    handlers = {"SIGTERM": signal.default_int_handler, "SIGHUP": lambda *_: stop.set()}
    with ExitStack() as stack:
        for number in signal.Signals if threading.current_thread() is threading.main_thread() else ():
            if number.name in handlers and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, handlers[number.name]))
        yield
