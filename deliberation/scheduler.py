"""Driving many round loops at once, with live calls."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import suppress

from .caller import Brake, Caller, StoppedError
from .forecast import Forecast
from .models.model import RejectedError, TransientError
from .plan import Plan
from .prompts import Prompts
from .protocol import Round, deliberate
from .request import Reply, Request, Run
from .store.journal import Journal
from .tally import Tally

RUNS_A_SLOT = 4  # forked runs wait on the same calls, so it takes several to keep one slot busy


class Scheduler:
    def __init__(self, plan: Plan, journal: Journal, tally: Tally) -> None:
        self.plan, self.journal, self.tally = plan, journal, tally
        self.prompts = Prompts(plan.design.templates)
        self.brake = Brake()
        self.forecast = Forecast((run, self._is_complete(run)) for run in plan.runs())
        tally.runs, tally.calls_left = len(plan), self.forecast.left
        tally.runs_ended = len(plan) - sum(self.forecast.open_runs.values())

    async def run(self) -> None:
        """Finish every run that can be finished. Raises whatever pulled the brake."""
        settings = self.plan.settings
        callers = [Caller(spec, settings, self.journal, self.tally, self.brake) for spec in settings.specs]
        workers = []
        for caller in callers:
            runs = (run for run in self.plan.runs(caller.spec.name) if not self._is_complete(run))
            # A local server keeps one conversation a slot, so more runs at once would only evict each other.
            local = caller.spec.provider == "local"
            size = (
                math.ceil(caller.concurrency / settings.agents) if local else caller.concurrency * RUNS_A_SLOT
            )
            workers += [self._work(runs, caller) for _ in range(size)]
        try:
            await asyncio.gather(*workers)
        finally:
            for caller in callers:
                await caller.close()
        if self.brake.error:
            raise self.brake.error

    def _is_complete(self, run: Run) -> bool:
        return self.journal.status(run)[0] == "complete"

    async def _work(self, runs: Iterator[Run], caller: Caller) -> None:
        try:
            while not self.brake.on.is_set() and (run := next(runs, None)):
                await self._play(run, caller)
                self.forecast.ended(run)
                self.tally.runs_ended += 1
                self.tally.calls_left = self.forecast.left
                await asyncio.sleep(0)  # a run that is wholly stored never waits, and would block the others
        except StoppedError:
            pass
        except Exception as error:
            self.brake.pull(error)

    async def _play(self, run: Run, caller: Caller) -> None:
        transcript: list[Round] = []
        loop = deliberate(run, self.prompts, transcript)
        requests: list[Request] | None = next(loop)
        try:
            while requests:
                replies = await self._ask_all(requests, transcript, caller)
                before, requests = len(transcript), None
                with suppress(StopIteration):
                    requests = loop.send(replies)
                if len(transcript) > before:
                    self.journal.add_round(run, len(transcript), transcript[-1])
        except RejectedError as error:
            self.journal.set_status(run, "failed", str(error))
        except TransientError as error:
            self.journal.set_status(run, "unfinished", f"retries ran out after {error}")

    async def _ask_all(self, requests: list[Request], transcript: list[Round], caller: Caller) -> list[Reply]:
        """Waits for every seat even if one fails, so that no paid reply is dropped."""
        shares = [played.decision.share for played in transcript if played.decision]

        async def ask(request: Request) -> Reply:
            reply = await caller.ask(request)
            self.forecast.answered(request.run, shares, request.seat)
            self.tally.calls_left = self.forecast.left
            return reply

        results = await asyncio.gather(*map(ask, requests), return_exceptions=True)
        if errors := [result for result in results if isinstance(result, BaseException)]:
            raise min(errors, key=lambda error: not isinstance(error, RejectedError))
        return [result for result in results if isinstance(result, Reply)]
