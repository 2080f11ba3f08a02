"""Message Batches. A batch is served and billed as it is created, and says so only after some polls."""

import json
import random
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from aiohttp import web

from .script import Say, error

ROUTE = "/v1/messages/batches"
KINDS = ("succeeded", "errored", "canceled", "expired")


@dataclass
class Batch:
    id: str
    at: datetime
    results: list
    polls_left: int


class Batches:
    """In a batch, a script may also answer "expired" or "canceled".

    `meddle(step)` is awaited at "create", "created", "poll", "list", "results" and "half of the results". A
    response that it returns is sent instead, and at the last step anything that it returns ends the download.
    """

    def __init__(self, server):
        self.server, self.made = server, {}
        self.polls = 0  # that find a batch still in progress
        self.seconds = 20 * 60  # that a model's cache ages with each of its batches
        self.max_requests = 100_000
        self.paid = Counter()  # by custom id

    async def meddle(self, step):
        return None

    def routes(self):
        return [
            web.post(ROUTE, self.create),
            web.get(ROUTE, self.list),
            web.get(ROUTE + "/{id}", self.retrieve),
            web.get(ROUTE + "/{id}/results", self.results),
        ]

    async def create(self, request):
        requests = (await request.json())["requests"]
        if (instead := await self.meddle("create")) is not None:
            return instead
        names = [one["custom_id"] for one in requests]
        if len(requests) > self.max_requests:
            return error(413, "the batch is too large")
        if not names or len(set(names)) < len(names):
            return error(400, "requests: there must be some, each with its own custom_id")
        if not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names):
            return error(400, "custom_id: does not match the pattern")
        prompts = []
        results = [{"custom_id": one["custom_id"], "result": self.serve(one, prompts)} for one in requests]
        for prompt in prompts:  # they ran at once, so none could read another's entry
            self.server.cache.write(prompt)
        for model in {one["params"]["model"] for one in requests}:
            self.server.cache.in_batches[model] += self.seconds
        batch = self.add(results)
        instead = await self.meddle("created")
        return web.json_response(self.shown(batch, ended=False)) if instead is None else instead

    def add(self, results):
        random.Random(len(self.made)).shuffle(results)
        batch = Batch(f"msgbatch_{random.getrandbits(64):x}", datetime.now(UTC), results, self.polls)
        self.made[batch.id] = batch
        return batch

    def serve(self, request, prompts):
        server, body = self.server, request["params"]
        said = server.refusal(body)
        if said is None:
            seen = server.see(body, batched=True)
            said = server.say(seen)
        if isinstance(said, str):
            return {"type": said}
        if not isinstance(said, Say):
            return {"type": "errored", "error": json.loads(said.text)}
        prompts.append(server.cache.look_up(body, server.characters_a_token))
        self.paid[request["custom_id"]] += 1
        return {"type": "succeeded", "message": server.message(seen, said, prompts[-1])}

    def shown(self, batch, ended):
        kinds = Counter(line["result"]["type"] if ended else "processing" for line in batch.results)
        return {
            **{"id": batch.id, "type": "message_batch", "created_at": batch.at.isoformat()},
            "expires_at": (batch.at + timedelta(days=1)).isoformat(),
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": {kind: kinds[kind] for kind in ("processing", *KINDS)},
            "results_url": f"{self.server.url}{ROUTE}/{batch.id}/results" if ended else None,
        }

    async def list(self, request):
        if (instead := await self.meddle("list")) is not None:
            return instead
        ids = list(reversed(self.made))
        if after := request.query.get("after_id"):
            ids = ids[ids.index(after) + 1 :]
        page = ids[: int(request.query.get("limit", 20))]
        return web.json_response(
            {
                "data": [self.shown(self.made[one], self.made[one].polls_left <= 0) for one in page],
                "has_more": len(page) < len(ids),
                "first_id": page[0] if page else None,
                "last_id": page[-1] if page else None,
            }
        )

    async def retrieve(self, request):
        if (instead := await self.meddle("poll")) is not None:
            return instead
        if not (batch := self.made.get(request.match_info["id"])):
            return error(404, "no such batch")
        batch.polls_left -= 1
        return web.json_response(self.shown(batch, ended=batch.polls_left < 0))

    async def results(self, request):
        if (instead := await self.meddle("results")) is not None:
            return instead
        batch = self.made[request.match_info["id"]]
        lines = [json.dumps(line).encode() + b"\n" for line in batch.results]
        response = web.StreamResponse(headers={"content-type": "application/x-jsonl"})
        with suppress(ConnectionError):
            await response.prepare(request)
            await response.write(b"".join(lines[: len(lines) // 2]))
            if await self.meddle("half of the results") is not None:
                request.transport.close()
            await response.write(b"".join(lines[len(lines) // 2 :]))
        return response
