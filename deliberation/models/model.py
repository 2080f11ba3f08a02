"""The seam between the round loop and whatever answers it."""

from typing import Protocol

from ..request import Reply, Request


class Model(Protocol):
    async def answer(self, request: Request) -> Reply:
        """Make one attempt. Raises TransientError, RejectedError, or ModelError to stop everything."""


class TransientError(Exception):
    """Worth another try, after `wait` seconds if the server said how long."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class RejectedError(Exception):
    """This request will not be served, though others may be."""
