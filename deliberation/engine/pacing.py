"""How many calls are in flight, and how fast they start, from the server's rate limits and its 429s."""

import asyncio
import heapq
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count

from ..protocol.request import Usage
from ..providers.client import Limit
from .cancellation import Cancellation

FULL_FRACTION = 0.98  # of a limit's rate, when calls are evenly spaced
LEAST_FRACTION = 0.1
CUT, RECOVERY = 0.93, 0.002  # of the fraction: its factor at a 429, and its gain at each answer
KEPT_BACK = 0.1  # of a limit. Above that, calls need no spacing
CATCH_UP = 0.1  # seconds of unused rate that may be made up for
WARY_SLOTS = 2
LOOK_AGAIN = 1.0  # seconds, since an answer may bring a departure forward


@dataclass
class Meter:
    """How much is free of one of the server's limits, such as its requests a minute."""

    a_second: float = 0
    spare: float = 0  # what may go out at once
    free_at: float = -math.inf


@dataclass(frozen=True)
class Departure:
    """The moment at which one request was let go."""

    at: float
    spaced: dict[str, float]  # what each meter was charged for it, on a guess


class Pacer:
    def __init__(self, slots: int, most_slots: int, cancellation: Cancellation) -> None:
        """Slots grow past the first number only while the server's stated limits leave room."""
        self.slots: float = slots
        self.first_slots, self.most_slots, self.cancellation = slots, most_slots, cancellation
        self.taken = 0
        self.wary = False  # then few calls go out, however many slots there are
        self.queue: list[tuple[float, int, asyncio.Future[None]]] = []
        self.arrivals = count()
        self.line = asyncio.Lock()
        self.in_line = 0
        self.meters: dict[str, Meter] = {}
        self.typical = {"requests": 1.0}
        self.fraction = FULL_FRACTION
        self.refused_at = self.paused_until = -math.inf

    @asynccontextmanager
    async def slot(self, rank: float) -> AsyncIterator[None]:
        """Hold one of the slots for calls in flight. The lowest rank is served first."""
        granted = asyncio.get_running_loop().create_future()
        heapq.heappush(self.queue, (rank, next(self.arrivals), granted))
        self._grant()
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                self.taken -= 1
            self._grant()

    async def depart(self) -> Departure:
        """Wait until one more request fits the limits. Raises CallsCancelledError."""
        clock = asyncio.get_running_loop().time
        self.in_line += 1
        async with self.line:
            while (delay := self._free_at() - clock()) > 0 and not self.cancellation.requested.is_set():
                await self.cancellation.sleep(min(delay, LOOK_AGAIN))
            self.in_line -= 1
            self.cancellation.check()
            now, spaced = clock(), {}
            for name, meter in self.meters.items():
                amount = self.typical.get(name, 0)
                if self._may_burst(name):
                    meter.spare -= amount
                else:
                    meter.free_at = (
                        max(meter.free_at, now - CATCH_UP) + amount / meter.a_second / self.fraction
                    )
                    spaced[name] = amount
            return Departure(now, spaced)

    def answered(self, departure: Departure, usage: Usage, limits: Mapping[str, Limit]) -> None:
        # What is read from the cache counts toward no limit.
        used = {"input-tokens": usage.uncached_input + usage.cache_write, "output-tokens": usage.output}
        for name, amount in used.items():
            self.typical[name] = 0.9 * self.typical.get(name, amount) + 0.1 * amount
            if name in departure.spaced:
                self.meters[name].free_at += (amount - departure.spaced[name]) / self.meters[name].a_second
        self._read(limits)
        self.fraction = min(self.fraction + RECOVERY, FULL_FRACTION)
        short_line = 2 + self.slots / 10  # a few calls should always be waiting, so that no rate goes unused
        if not self.meters:
            self.slots = min(self.slots + 0.25 / self.slots, self.first_slots)
        elif self.in_line > 2 * short_line:
            self.slots = max(self.slots - 1, 1)
        elif self.in_line < short_line and self.queue:
            self.slots = min(self.slots + 4, self.most_slots)
        self._grant()

    def refused(self, departure: Departure, wait: float, limits: Mapping[str, Limit]) -> None:
        """Slow down after a 429. A request that left before we last slowed down says nothing new."""
        now = asyncio.get_running_loop().time()
        self._read(limits)
        self.paused_until = max(self.paused_until, now + wait)
        if departure.at >= self.refused_at:
            self.refused_at = now
            if self.meters:
                self.fraction = max(self.fraction * CUT, LEAST_FRACTION)
            else:
                self.slots = max(self.slots * 0.7, 1)

    def _grant(self) -> None:
        slots = min(int(self.slots), WARY_SLOTS) if self.wary else int(self.slots)
        while self.queue and self.taken < slots:
            *_, granted = heapq.heappop(self.queue)
            if not granted.cancelled():
                self.taken += 1
                granted.set_result(None)

    def _read(self, limits: Mapping[str, Limit]) -> None:
        for name, limit in limits.items():
            meter = self.meters.setdefault(name, Meter())
            meter.a_second = limit.a_minute / 60
            in_flight = (self.taken - self.in_line) * self.typical.get(name, 0)
            meter.spare = limit.remaining - in_flight - KEPT_BACK * limit.a_minute

    def _may_burst(self, name: str) -> bool:
        """Whether a call may go unspaced. None may after a 429, since a limit may be kept by the second."""
        return self.refused_at == -math.inf and self.meters[name].spare >= self.typical.get(name, 0)

    def _free_at(self) -> float:
        spaced = (meter.free_at for name, meter in self.meters.items() if not self._may_burst(name))
        return max([self.paused_until, *spaced])
