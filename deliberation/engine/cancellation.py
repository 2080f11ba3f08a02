"""Stopping, and every kind of waiting that a stop must cut short."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field


class StoppedError(Exception):
    """No new call may be made."""


@dataclass
class StopSignal:
    """Shared by all models. Once a stop is requested, calls in flight finish and no other starts."""

    requested: asyncio.Event = field(default_factory=asyncio.Event)
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    error: BaseException | None = None

    def request(self, error: BaseException | None = None) -> None:
        self.error = self.error or error
        self.requested.set()
        self.wake_waiters()

    def check(self) -> None:
        if self.requested.is_set():
            raise StoppedError

    @contextmanager
    def catching(self) -> Iterator[None]:
        """A stop ends the block quietly, and any error requests one."""
        try:
            yield
        except StoppedError:
            pass
        except Exception as error:
            self.request(error)

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.requested.wait()

    def wake_waiters(self) -> None:
        """Money or room may have come free, so those who wait for either should look again."""
        self.changed.set()
        self.changed.clear()

    async def next_change(self) -> None:
        await self.changed.wait()

    async def until(self, ready: Callable[[], bool]) -> None:
        """Raises StoppedError."""
        while not self.requested.is_set() and not ready():
            await self.next_change()
        self.check()
