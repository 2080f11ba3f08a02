"""Claude, live and in Message Batches, through the official SDK. Each method is one attempt."""

import json
import os
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import replace
from itertools import groupby
from typing import Any

import anthropic
import httpx2
from anthropic.types.messages import MessageBatchResult

from ..errors import ModelError
from ..protocol.request import Reply, Request, Stop, Usage
from .client import BatchApi, BatchCancelledError, CallError, GoneError, Limit, TransientError
from .dialect import Dialect, Negotiation, as_sent
from .failures import classify, disconnected
from .names import room_of
from .prices import REGIONAL
from .provider import Target
from .replies import Json, json_in

KEY = "the key in ANTHROPIC_API_KEY"
DIALECT = Dialect(enum_limit=100, has_other_room_field=False)
LIMITED = ("requests", "input-tokens", "output-tokens")
TIMEOUT = anthropic.Timeout(600, connect=10)  # between bytes, so a stream may take longer
STOPS: dict[str | None, Stop] = {
    "end_turn": "end",
    "max_tokens": "truncated",
    "refusal": "refusal",
    "model_context_window_exceeded": "context_window",
}
FAULTS = ("error", "abort")  # the stop reasons of a gateway that failed
FREE_REFUSALS = (None, "cyber", "cryptanalysis", "general_harms")  # if they come before any output


@asynccontextmanager
async def connect(target: Target) -> AsyncIterator["Claude"]:
    workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()  # with a key, the SDK ignores it
    headers = {"anthropic-workspace-id": workspace} if workspace else {}
    try:
        client = anthropic.AsyncAnthropic(**options(target), default_headers=headers)
    except anthropic.AnthropicError as error:
        raise ModelError(str(error)) from None
    async with client:
        if not (client.api_key or client.auth_token or client.credentials):
            raise ModelError(
                "there is no key. Set ANTHROPIC_API_KEY, or try --model local, which needs none."
            )
        yield Claude(client, target)


def options(target: Target) -> dict[str, Any]:
    """For any of the SDK's clients."""
    base_url = target.base_url and target.base_url.rstrip("/").removesuffix("/v1")  # the SDK adds it
    return {"base_url": base_url, "max_retries": 0, "timeout": TIMEOUT}


class Claude:
    def __init__(
        self, client: Any, target: Target, credentials: str = KEY, expired: tuple[type[Exception], ...] = ()
    ) -> None:
        """`credentials` names them for a message. A cloud's library raises `expired` if it has none left."""
        self.client: anthropic.AsyncAnthropic = client
        self.model_id, self.credentials, self.expired = target.id, credentials, expired
        self.negotiation = Negotiation(DIALECT, target.notify)
        self.limits: dict[str, Limit] = {}

    async def answer(self, request: Request) -> Reply:
        dialect = self.negotiation.dialect
        body = parameters(self.model_id, request, dialect, {"type": "ephemeral"})
        streamed = body["max_tokens"] > dialect.stream_after
        try:
            with explained(self.credentials):
                reply = read(await (self._stream(body) if streamed else self._create(body)))
        except CallError as error:
            self.negotiation.learn(error, dialect, body | {"stream": streamed})
            raise
        except self.expired as error:
            raise ModelError(f"{str(error).rstrip('. '):.300}. Check {self.credentials}.") from None
        instruction = dialect.instruction(request.schema)
        if reply.stop == "end" and (text := json_in(reply.text)) != reply.text:
            reply = replace(reply, text=text, raw=reply.text)
        return replace(reply, sent=as_sent(body | {"stream": True} if streamed else body, instruction))

    def batches(self) -> BatchApi:
        return ClaudeBatches(self)

    async def _create(self, body: Json) -> Json:
        with self._reading_limits():
            response = await self.client.messages.with_raw_response.create(**body)
        self.limits = read_limits(response.headers)
        return dict(response.http_response.json())

    async def _stream(self, body: Json) -> Json:
        begun = False
        try:
            with explained(self.credentials), self._reading_limits():
                async with self.client.messages.stream(**body) as stream:
                    self.limits = read_limits(stream.response.headers)
                    async for event in stream:
                        begun |= event.type == "content_block_start"
                    return (await stream.get_final_message()).to_dict(mode="json", warnings=False)
        except CallError as error:
            error.may_be_billed |= begun
            raise
        except (AssertionError, RuntimeError):  # the SDK's, when there are no events or they are out of order
            raise TransientError("the server's answer was not a stream", may_be_billed=True) from None

    @contextmanager
    def _reading_limits(self) -> Iterator[None]:
        try:
            yield
        except anthropic.RateLimitError as error:
            self.limits = read_limits(error.response.headers)
            raise


@contextmanager
def explained(credentials: str = KEY) -> Iterator[None]:
    """Turns whatever the SDK raises into what it means for an experiment."""
    try:
        yield
    except anthropic.APIStatusError as error:
        raise classify(error.status_code, error.body, error.response.headers, credentials) from None
    except (anthropic.APIConnectionError, httpx2.RequestError) as error:
        raise disconnected(error) from None
    except anthropic.AnthropicError as error:
        raise ModelError(str(error)) from None
    except (ValueError, TypeError, AttributeError, KeyError):
        raise TransientError("the server's answer could not be read", may_be_billed=True) from None


def read_limits(headers: Mapping[str, str]) -> dict[str, Limit]:
    limits = {}
    for name in LIMITED:
        stated = [headers.get(f"anthropic-ratelimit-{name}-{part}", "") for part in ("limit", "remaining")]
        if all(number.isdecimal() for number in stated) and int(stated[0]):
            limits[name] = Limit(*map(int, stated))
    return limits


def parameters(
    model_id: str, request: Request, dialect: Dialect, cache: Mapping[str, str] | None
) -> dict[str, Any]:
    schema = request.schema
    enforced = dialect.schema(schema)
    output: dict[str, Any] = {"format": {"type": "json_schema", "schema": enforced}} if enforced else {}
    if effort := request.run.sampling.effort:
        output["effort"] = effort
    blocks: list[tuple[str, dict[str, Any]]] = [
        (role, {"type": "text", "text": text}) for role, text in request.messages
    ]
    blocks[0][1]["text"] += dialect.instruction(schema)
    # Other replicates read the opening, forks read all but the last message, and the next round reads it all.
    # Nothing follows the closing verdict, so it only reads what the round before it wrote.
    asked = [block for role, block in blocks if role == "user"]
    latest = asked[-2:-1] if request.is_last else [block for _, block in blocks[-2:]]
    if request.for_patch and not request.run.tools:  # no other call has its schema
        cache = None
    for block in (asked[0], *latest) if cache else ():
        block["cache_control"] = cache
    messages = [
        {"role": role, "content": [block for _, block in group]}
        for role, group in groupby(blocks, key=lambda pair: pair[0])
    ]
    body = {"model": model_id, "max_tokens": min(room_of(request), dialect.most_tokens), "messages": messages}
    return body | {"output_config": output} if output else body


def read(message: Json) -> Reply:
    """From plain JSON. Building the SDK's objects would add a tenth to a call's CPU time."""
    if message.get("error"):  # a gateway's, inside a 200
        raise classify(200, message, {}, KEY)
    reason, content = message.get("stop_reason"), message.get("content")
    if reason is None:
        raise TransientError("the server's answer broke off", may_be_billed=True)
    if reason in FAULTS:
        said = f'the server ended the reply with stop_reason "{reason}"'
        raise TransientError(said, may_be_billed=bool(content))
    usage, stop = message["usage"], STOPS.get(reason, "malformed")
    category = (message.get("stop_details") or {}).get("category") if stop == "refusal" else None
    free = stop == "refusal" and category in FREE_REFUSALS and not (content or usage["output_tokens"])
    return Reply(
        text="".join(block["text"] for block in message["content"] if block["type"] == "text"),
        stop=stop,
        detail=str(reason) if stop == "malformed" else str(category or ""),
        answered_by=str(message.get("model")),
        usage=Usage(
            uncached_input=int(usage["input_tokens"]),
            cache_write=int(usage.get("cache_creation_input_tokens") or 0),
            cache_read=int(usage.get("cache_read_input_tokens") or 0),
            output=int(usage["output_tokens"]),
            reported=usage,
            rate=0 if free else REGIONAL if usage.get("inference_geo") == "us" else 1,
        ),
    )


ENVELOPE = 100  # bytes around a request's parameters


class ClaudeBatches:
    def __init__(self, model: Claude) -> None:
        self.model, self.batches = model, model.client.messages.batches

    def parameters(self, request: Request, cache: bool) -> tuple[dict[str, Any], int]:
        """Waves are often more than five minutes apart."""
        hour = {"type": "ephemeral", "ttl": "1h"} if cache else None
        body = parameters(self.model.model_id, request, DIALECT, hour)
        return body, len(json.dumps(body)) + ENVELOPE

    async def create(self, requests: Mapping[str, Any]) -> str:
        with explained():
            made = await self.batches.create(
                requests=[{"custom_id": name, "params": body} for name, body in requests.items()]
            )
            if not isinstance(made.id, str):
                raise TypeError
            return made.id

    async def of_size(self, size: int, since: float) -> list[str]:
        found = []
        with explained():
            async for batch in self.batches.list(limit=100):  # newest first
                if batch.created_at.timestamp() < since:
                    break
                counts = batch.request_counts
                ended = counts.succeeded + counts.errored + counts.canceled + counts.expired
                if counts.processing + ended == size and not batch.archived_at:
                    found.append(batch.id)
        return found

    async def has_ended(self, remote: str) -> bool:
        with _about_a_batch():
            batch = await self.batches.retrieve(remote)
            if batch.archived_at:
                raise GoneError
            return batch.processing_status.lower() == "ended"

    async def an_id(self, remote: str) -> str:
        async with aclosing(self.results(remote)) as results:
            async for custom_id, _ in results:
                return custom_id
        raise TransientError(f"the results of {remote} are empty")

    async def results(self, remote: str) -> AsyncGenerator[tuple[str, Reply | Exception], None]:
        with _about_a_batch():
            lines = await self.batches.results(remote)
            try:
                async for line in lines:
                    yield str(line.custom_id), _outcome(line.result)
            finally:
                await lines.close()


@contextmanager
def _about_a_batch() -> Iterator[None]:
    with explained():
        try:
            yield
        except anthropic.NotFoundError:
            raise GoneError from None


def _outcome(result: MessageBatchResult) -> Reply | Exception:
    """Only a request that succeeded is billed."""
    match result.type:
        case "succeeded":
            try:
                return read(result.message.to_dict(mode="json", warnings=False))
            except (TransientError, ValueError, TypeError, AttributeError):
                return TransientError("its result was not a message", may_be_billed=True)
        case "errored":
            return classify(200, result.error.to_dict(warnings=False), {}, KEY)
        case "canceled":
            return BatchCancelledError("its batch was cancelled")
        case "expired":
            return TransientError("its batch expired")
    return TransientError(f"its result was {result.type}", may_be_billed=True)
