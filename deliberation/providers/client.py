"""What a model's client must do, and how a call can fail: with an error, or by a silent cut."""

import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ..protocol.request import Reply, Request, Usage

CUT = "the server cut the conversation to fit its context"
WORD = re.compile(r"[^\W_]+")  # is at least one token
LEAST_CONTEXT = 256  # tokens. A smaller count is no count at all, and contexts come in multiples of it


class Client(Protocol):
    async def answer(self, request: Request) -> Reply:
        """Make one attempt. Raises TransientError, RejectedError, or ModelError to stop everything."""


class BatchApi(Protocol):
    """A provider's batches. Each method is one attempt, and `remote` is the provider's id of a batch."""

    def parameters(self, request: Request, cache: bool) -> tuple[dict[str, Any], int]:
        """A request's body for a batch, and the most bytes that it takes."""

    async def create(self, requests: Mapping[str, Any]) -> str: ...

    async def of_size(self, size: int, since: float) -> list[str]:
        """The ids of the batches that have `size` requests, and were made after `since`."""

    async def has_ended(self, remote: str) -> bool: ...

    def results(self, remote: str) -> AsyncGenerator[tuple[str, Reply | Exception], None]: ...

    async def an_id(self, remote: str) -> str:
        """The custom id of any one request in a batch."""


class BatchingClient(Client, Protocol):
    def batches(self) -> BatchApi: ...


class Limit(NamedTuple):
    """One of a server's rate limits. A client may keep the latest in `limits`, by what they count."""

    a_minute: float
    remaining: float


class CallError(Exception):
    """An attempt that got no reply. `status` is HTTP's, if the server gave one."""

    usage: Usage | None = None  # if the server counted the tokens of what it failed to finish

    def __init__(
        self, message: str, wait: float | None = None, status: int = 0, may_be_billed: bool = False
    ) -> None:
        super().__init__(message)
        self.wait, self.status, self.may_be_billed = wait, status, may_be_billed

    @property
    def may_have_acted(self) -> bool:
        """Whether the server may have acted. One that fails does not charge, but may have made a batch."""
        return self.may_be_billed or (self.status >= 500 and self.status != 529)


class TransientError(CallError):
    """A failure that is worth another try, after `wait` seconds if the server said how long."""

    timed_out = False


class NotYetError(TransientError):
    """A call that is to be asked again without using up a retry, and without holding up other calls."""


class RejectedError(CallError):
    """This request will not be served, though others may be."""


class ContextError(RejectedError):
    """The conversation does not fit the server's context."""


class BatchCancelledError(Exception):
    """Someone cancelled the batch before this request was served."""


class GoneError(Exception):
    """The server has no such batch, or no longer has its results."""


def dropped_messages(texts: Sequence[str], tokens: int, before: tuple[int, int]) -> bool:
    """Whether the count of a prompt's tokens is too low, as a whole or for what was added to it.

    `before` is how many of the texts the conversation had when it was last counted, and that count.
    """
    messages, counted = before
    added = "\n".join(texts[messages:])
    if not (tokens and added) or max(tokens, counted) < LEAST_CONTEXT:
        return False
    # Real counts are about half as large again as the lower of these two.
    return tokens - counted < 0.18 * len(added) and tokens - counted < 0.9 * len(WORD.findall(added))


def ran_out_of_context(reply: Reply, room: int) -> bool:
    """Whether a reply stopped well short of its room, at the very end of a context."""
    usage, sent = reply.usage, reply.sent or {}
    room = sent.get("max_tokens") or sent.get("max_completion_tokens") or room  # a server may allow less
    stopped_short = reply.stop == "truncated" and 0 < usage.output < 0.9 * room
    return stopped_short and fills_a_context(usage.input + usage.output)


def fills_a_context(tokens: int) -> bool:
    """Whether this many tokens is just the size of a context. About one count in fifty is, by chance."""
    over = tokens % LEAST_CONTEXT
    return tokens > 2 and min(over, LEAST_CONTEXT - over) <= 2
