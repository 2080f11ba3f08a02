"""Cancelling an invocation's calls, and every kind of waiting that a cancellation must cut short."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field


class CallsCancelledError(Exception):
    """No new call may be made."""


@dataclass
class Cancellation:
    """The signal that all models share. Once it is requested, calls in flight finish and no other starts."""

    requested: asyncio.Event = field(default_factory=asyncio.Event)
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    error: BaseException | None = None

    def request(self, error: BaseException | None = None) -> None:
        self.error = self.error or error
        self.requested.set()
        self.wake_waiters()

    def check(self) -> None:
        if self.requested.is_set():
            raise CallsCancelledError

    @contextmanager
    def catching(self) -> Iterator[None]:
        """End the block quietly on a cancellation, and turn any error in it into one."""
        try:
            yield
        except CallsCancelledError:
            pass
        except Exception as error:
            self.request(error)

    async def sleep(self, seconds: float) -> None:
        """Sleep for that long, or until a cancellation is requested."""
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
        """Wait until `ready` holds. Raises CallsCancelledError if a cancellation comes first."""
        while not self.requested.is_set() and not ready():
            await self.next_change()
        self.check()
