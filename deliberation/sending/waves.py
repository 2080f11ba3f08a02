"""Driving many round loops with batches: every call that can be made now is one wave."""

import asyncio
from collections import Counter
from collections.abc import Iterator

from ..board import Board
from ..errors import ModelError
from ..models.model import BatchCancelledError, RejectedError, TransientError
from ..money.budget import Wanted
from ..money.prices import dollars
from ..play import Play
from ..request import Run
from .batches import Batches

MAX_OPEN_RUNS = 10_000  # each keeps its conversations in memory


class Waves:
    def __init__(self, board: Board, batches: Batches) -> None:
        self.board, self.batches = board, batches
        self.budget, self.brake = batches.budget, batches.brake
        self.failed: dict[bytes, RejectedError | TransientError] = {}
        self.failures: Counter[bytes] = Counter()
        self.told_of_budget = False

    async def run(self, runs: Iterator[Run]) -> None:
        plays: list[Play] = []
        upcoming = next(runs, None)
        while True:
            wanted: dict[bytes, Wanted] = {}
            plays = [play for play in plays if await self._goes_on(play, wanted)]
            while upcoming and len(plays) < MAX_OPEN_RUNS and (not plays or self.board.may_start(upcoming)):
                play = await self.board.start(upcoming)
                if await self._goes_on(play, wanted):
                    plays.append(play)
                upcoming = next(runs, None)
            if not plays:
                return
            await self._send(list(wanted.values()))

    async def _goes_on(self, play: Play, wanted: dict[bytes, Wanted]) -> bool:
        await asyncio.sleep(0)  # a wave is long work, and other models' calls are in flight
        self.brake.check()
        missing = play.catch_up()
        self.board.caught_up(play)
        errors = [self.failed[request.key] for request in missing if request.key in self.failed]
        if errors or not missing:
            self.board.end(play, errors)
            return False
        for request in missing:
            wanted.setdefault(request.key, Wanted(request, play.input_ceiling(request)))
        return True

    async def _send(self, wanted: list[Wanted]) -> None:
        holds = await self.budget.reserve(wanted, batched=True)
        if len(holds) < len(wanted) and not self.told_of_budget:
            self.told_of_budget = True
            self.budget.tally.notes.append(
                f"the budget can cover the worst case of only {len(holds):,} of a wave's {len(wanted):,} "
                f"calls ({dollars(holds[0].dollars)} each), so there will be more waves. A higher budget, "
                "or --live, is quicker."
            )
        for key, error in (await self.batches.send(holds)).items():
            self.failures[key] += 1
            if isinstance(error, BatchCancelledError):
                raise ModelError("a batch was cancelled. Run the same command again to send the rest anew.")
            if not isinstance(error, RejectedError | TransientError):
                raise error
            if isinstance(error, RejectedError) or self.failures[key] > self.batches.settings.retries:
                self.failed[key] = error
            else:
                self.budget.tally.retries += 1
