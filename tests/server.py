"""A stand-in for the Claude API and for an OpenAI-compatible server, on loopback.

It refuses what the real API is documented to refuse. Its replies are a hash of the request, and mean nothing.
"""

import argparse
import asyncio
import hashlib
import json
import threading
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web

KEY = "dummy-key-0123456789"
PARAMETERS = {"model", "max_tokens", "messages", "system", "output_config", "cache_control", "metadata"}
UNSUPPORTED = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "oneOf"}
EXTRACTION = ("reasoning", "thinking", "scratchpad", "private notes")


@dataclass
class Seen:
    """One request, in the same shape for either API."""

    body: dict
    at: float
    number: int
    repeat: int  # how many equal requests came before it
    texts: list = field(default_factory=list)  # (role, text), one a block

    @property
    def schema(self):
        if "output_config" in self.body:
            return self.body["output_config"]["format"]["schema"]
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def prompt(self):
        return "\n".join(text for _, text in self.texts)

    @property
    def round(self):
        return self.prompt.count("Give your ") + self.prompt.count("give your updated")

    def holds(self, file):
        return f'<file name="{file}">' in self.prompt

    @property
    def digest(self):
        return hashlib.sha256(json.dumps([self.body["model"], self.texts]).encode()).digest()


@dataclass
class Say:
    text: str | None
    stop: str = "end_turn"
    delay: float = 0


def scratchpad(location, confidence=0.5, words="words", **fields):
    pad = {"findings": [words], "explanation": words, "hypothesis": words}
    return Say(json.dumps(pad | {"location": location, "confidence": confidence} | fields))


def hashed(seen, padding=0):
    choices, digest = seen.schema["properties"]["location"]["enum"], seen.digest
    words = f"token-{digest.hex()[:12]}-{seen.repeat}" + " and so on" * padding
    return scratchpad(choices[digest[0] % len(choices)], digest[1] % 11 / 10, words)


def error(status, message="it went wrong", headers=None, **details):
    kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
    body = {"type": "error", "error": {"type": kinds.get(status, "api_error"), "message": message} | details}
    return web.json_response(body, status=status, headers=headers)


class Server:
    """`script` maps a Seen to a Say, to any HTTP response, or to None for the hashed reply."""

    def __init__(self, latency=0.0, keep=True):
        self.script = lambda seen: None
        self.latency, self.keep = latency, keep
        self.seen, self.repeats = [], Counter()
        self.requests = self.in_flight = self.most_in_flight = 0

    async def start(self):
        app = web.Application(client_max_size=2**25)
        app.add_routes([web.post("/v1/messages", self.claude), web.post("/v1/chat/completions", self.openai)])
        self.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}"

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self.loop.run_until_complete(self.start())
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self.runner.cleanup(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    async def answer(self, body):
        texts = []
        for message in body["messages"]:
            content = message["content"]
            blocks = [content] if isinstance(content, str) else [block["text"] for block in content]
            texts += [(message["role"], text) for text in blocks]
        seen = Seen(body, asyncio.get_running_loop().time(), self.requests, 0, texts)
        seen.repeat = self.repeats[seen.digest]
        self.repeats[seen.digest] += 1
        self.requests += 1
        if self.keep:
            self.seen.append(seen)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            said = self.script(seen)
            said = hashed(seen) if said is None else said
            await asyncio.sleep(self.latency + getattr(said, "delay", 0))
            return seen, said
        finally:
            self.in_flight -= 1

    async def claude(self, request):
        key = request.headers.get("x-api-key") or request.headers.get("authorization", "").split()[-1]
        if key != KEY:
            return error(401, f"invalid key {key}")
        body = await request.json()
        if not str(body.get("model")).startswith("claude-") or "missing" in body["model"]:
            return error(404, f"model: {body.get('model')}")
        if problem := claude_would_refuse(body):
            return error(400, problem)
        seen, said = await self.answer(body)
        if not isinstance(said, Say):
            return said
        asked = json.dumps([list(seen.schema["properties"]), seen.texts[0]]).lower()
        if any(word in asked for word in EXTRACTION):
            said = Say(None, "refusal")
        content = [] if said.text is None else [{"type": "text", "text": said.text}]
        message = {
            **{"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]},
            "content": [{"type": "thinking", "thinking": "", "signature": "x"}] * bool(content) + content,
            "stop_reason": said.stop,
            "stop_details": {"type": "refusal", "category": "cyber"} if said.stop == "refusal" else None,
            "usage": self.usage(seen, said),
        }
        return web.json_response(message)

    def usage(self, seen, said):
        return {
            "input_tokens": len(seen.prompt) // 4 - 30,
            "cache_creation_input_tokens": 10,
            "cache_read_input_tokens": 20,
            "output_tokens": len(said.text or "") // 4,
        }

    async def openai(self, request):
        body = await request.json()
        roles = [message["role"] for message in body["messages"]]
        if roles != ["user", "assistant"] * (len(roles) // 2) + ["user"]:
            return error(400, "Conversation roles must alternate")
        seen, said = await self.answer(body)
        if not isinstance(said, Say):
            return said
        stop = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}[said.stop]
        choice = {"index": 0, "message": {"role": "assistant", "content": said.text}, "finish_reason": stop}
        usage = {
            "prompt_tokens": len(seen.prompt) // 4,
            "completion_tokens": len(said.text or "") // 4,
            "prompt_tokens_details": {"cached_tokens": 20},
        }
        return web.json_response({"id": "1", "model": body["model"], "choices": [choice], "usage": usage})


def claude_would_refuse(body):
    if unknown := body.keys() - PARAMETERS:
        return f"{unknown.pop()}: Extra inputs are not permitted"
    if not isinstance(body.get("max_tokens"), int) or not 0 < body["max_tokens"] <= 128_000:
        return "max_tokens: out of range"
    messages = body["messages"]
    if messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        return "This model does not support assistant message prefill"
    blocks = [
        block
        for message in messages
        for block in (
            message["content"] if isinstance(message["content"], list) else [{"text": message["content"]}]
        )
    ]
    if any(not block["text"].strip() for block in blocks):
        return "text content blocks must be non-empty"
    if sum("cache_control" in block for block in [body, *blocks]) > 4:
        return "A maximum of 4 blocks with cache_control may be provided"
    return _schema_problem(body["output_config"]["format"]["schema"])


def _schema_problem(schema):
    if unsupported := UNSUPPORTED & schema.keys():
        return f"output_config.format.schema: {unsupported.pop()} is not supported"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        return "output_config.format.schema: additionalProperties must be false"
    children = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return next(filter(None, map(_schema_problem, children)), None)


async def serve(latency, padding, log):
    server = Server(latency, keep=False)

    def script(seen):
        if log:
            print(json.dumps(seen.body), file=log, flush=True)
        return hashed(seen, padding)

    server.script = script
    await server.start()
    print(server.url, flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0, help="seconds")
    parser.add_argument("--padding", type=int, default=0, help="lengthens each reply by 30 characters a unit")
    parser.add_argument("--log", type=argparse.FileType("a"), help="a file for the requests' bodies")
    asyncio.run(serve(**vars(parser.parse_args())))
