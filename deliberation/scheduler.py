"""Driving many round loops at once, for every model."""

import asyncio
import math
from itertools import groupby
from operator import attrgetter

from .board import Board
from .caller import Caller
from .forecast import group_of
from .models.model import RejectedError, TransientError
from .money.budget import Budget
from .money.estimate import Estimator
from .money.terms import Terms
from .plan import Plan
from .play import Play
from .request import Reply, Request, Run
from .sending.batches import Batches
from .sending.brake import Brake, StoppedError
from .sending.waves import Waves
from .store.journal import Journal
from .store.ledger import Ledger
from .tally import Tally
from .text import count

RUNS_A_SLOT = 4  # forked runs wait on the same calls, so it takes several to keep one slot busy


class Scheduler:
    def __init__(self, plan: Plan, terms: Terms, journal: Journal, tally: Tally) -> None:
        self.settings, self.tally = plan.settings, tally
        self.brake = Brake()
        ledger = Ledger(journal, terms.prices, capped=terms.spending.budget is not None)
        self.budget = Budget(terms, ledger, tally, self.brake)
        self.board = Board(plan, self.budget, Estimator(plan, terms, journal))

    async def run(self) -> None:
        """Finish every run that can be finished. Raises whatever pulled the brake."""
        callers = [Caller(spec, self.settings, self.budget) for spec in self.settings.specs]
        drivers = [self._drive(one, Batches(one.connection, self.settings, self.budget)) for one in callers]
        try:
            await asyncio.gather(*drivers)
        finally:
            for caller in callers:
                await caller.close()
        if self.brake.error:
            raise self.brake.error

    async def _drive(self, caller: Caller, batches: Batches) -> None:
        batched = self.settings.batch and caller.spec.provider == "anthropic"
        if batches.inherited and not batched:
            calls = count(sum(len(batch.holds) for batch in batches.inherited), "call")
            self.tally.notes.append(
                f"{caller.spec.name} has {calls} in open batches. They are collected first, so that none is "
                "paid for twice. To go on sooner, cancel the batches in the Console."
            )
        try:
            await batches.collect_inherited()
            if batched:
                await Waves(self.board, batches).run(self.board.runs(caller.spec.name))
            else:
                await self._live(caller)
        except StoppedError:
            pass
        except Exception as error:
            self.brake.pull(caller.connection.fatal(error))

    async def _live(self, caller: Caller) -> None:
        """A local server keeps one conversation a slot, so more runs at once would only evict each other.

        For the same reason it plays a replicate's runs in turn, each forking from the one before.
        """
        playing, local = 0, caller.spec.provider == "local"

        def has_room() -> bool:
            if local:
                return playing < math.ceil(caller.pacer.slots / self.settings.agents)
            return playing < int(caller.pacer.slots) * RUNS_A_SLOT

        async def play_out(play: Play, then: list[Run]) -> None:
            nonlocal playing
            try:
                await self._play(play, caller)
                for run in then:
                    await self._play(await self.board.start(run), caller)
            except StoppedError:
                pass
            except Exception as error:
                self.brake.pull(error)
            playing -= 1

        async with asyncio.TaskGroup() as plays:
            try:
                runs = self.board.runs(caller.spec.name)
                for _, (first, *rest) in groupby(runs, group_of if local else attrgetter("identity")):
                    await self.brake.until(has_room)
                    plays.create_task(play_out(await self.board.start(first), rest))
                    playing += 1
            except StoppedError:
                pass
            except Exception as error:  # raised, it would cancel calls that are paid for
                self.brake.pull(error)

    async def _play(self, play: Play, caller: Caller) -> None:
        async def ask(request: Request) -> Reply:
            reply = await caller.ask(request, play)
            self.board.answered(play.run, play.shares, request.seat)
            return reply

        while play.requests:
            # It waits for every seat even if one fails, so that no paid reply is dropped.
            results = await asyncio.gather(*map(ask, play.requests), return_exceptions=True)
            if failures := [one for one in results if isinstance(one, RejectedError | TransientError)]:
                return self.board.end(play, failures)
            if errors := [one for one in results if isinstance(one, BaseException)]:
                raise errors[0]
            play.advance([one for one in results if isinstance(one, Reply)])
        return self.board.end(play)
