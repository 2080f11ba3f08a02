"""One run in progress: its round loop, fed by whoever has its replies, and recorded round by round."""

import json

from .prompts import Prompts
from .protocol import Round, deliberate
from .request import Reply, Request, Run
from .store.journal import Journal

# Generous allowances, in tokens, for what a provider wraps around a request and around each message.
AROUND_A_REQUEST = 1000
AROUND_A_MESSAGE = 32


class Play:
    def __init__(
        self, run: Run, prompts: Prompts, journal: Journal, rank: int = 0, record: bool = True
    ) -> None:
        """Where calls queue, the lowest `rank` goes first."""
        self.run, self.journal, self.rank, self.record = run, journal, rank, record
        self.transcript: list[Round] = []
        self.loop = deliberate(run, prompts, self.transcript)
        self.requests = next(self.loop)  # empty once the run is complete
        self.counted: dict[int, tuple[int, int]] = {}  # by seat: messages, and the provider's count of them

    @property
    def shares(self) -> tuple[bool, ...]:
        return tuple(played.decision.share for played in self.transcript if played.decision)

    def advance(self, replies: list[Reply]) -> None:
        for request, reply in zip(self.requests, replies, strict=True):
            if reply.usage.input:
                self.counted[request.seat] = len(request.messages), reply.usage.input
        before = len(self.transcript)
        try:
            self.requests = self.loop.send(replies)
        except StopIteration:
            self.requests = []
        if self.record and len(self.transcript) > before:
            self.journal.add_round(self.run, len(self.transcript), self.transcript[-1])

    def catch_up(self) -> list[Request]:
        """Go as far as stored replies allow, and give the requests that have none."""
        while self.requests:
            replies = [self.journal.find(request.key) for request in self.requests]
            if missing := [asked for asked, reply in zip(self.requests, replies, strict=True) if not reply]:
                return missing
            self.advance([reply for reply in replies if reply])
        return []

    def input_ceiling(self, request: Request) -> int:
        """No token is shorter than a byte, and the provider has counted all but the latest messages."""
        messages, tokens = self.counted.get(request.seat, (0, 0))
        if not messages:
            tokens = AROUND_A_REQUEST + 2 * len(json.dumps(request.schema))
        return tokens + sum(len(text.encode()) + AROUND_A_MESSAGE for _, text in request.messages[messages:])
