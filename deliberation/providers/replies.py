"""Reading a chat completion, and finding the report in a reply that holds more than its JSON."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..protocol.request import Reply, Stop, Usage
from .client import CallError, TransientError
from .failures import classify

TAG = r"(?:think|thinking|thought|reasoning)"
ANY_TAG = re.compile(rf"[<\[]/?{TAG}[>\]]", re.IGNORECASE)
CLOSING_TAG = re.compile(rf"[<\[]/{TAG}[>\]]", re.IGNORECASE)
OPENING = re.compile(r"""{\s*["']""")  # of an object, unlike most braces in talk about code
MOST_TAGS = 8
MODELS_OWN = ("tool_calls", "function_call")  # any other odd finish_reason is taken for the server's fault

Json = dict[str, Any]
STOPS: dict[str, Stop] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn"), "end"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "truncated"),
    **dict.fromkeys(("content_filter", "refusal"), "refusal"),
}
TEXTS = ("content", "refusal", "reasoning_content", "reasoning")


def read(completion: Json, sent: Json, credentials: str) -> Reply:
    """The reply in a chat completion. Raises whatever an error inside the completion means."""
    choice = (completion.get("choices") or [{}])[0]
    message, usage = choice.get("message") or {}, _usage(completion.get("usage"))
    content, refusal, *thinking = (_text(message.get(name)) for name in TEXTS)
    reasoning = max(thinking, key=len)
    # Gemini adds its filter's name, after a colon.
    reason = str(choice.get("finish_reason") or None).lower().partition(":")[0]
    stop = "refusal" if refusal else STOPS.get(reason, "malformed")
    if reason == "none" and content.rstrip("` \r\n").endswith("}") and _is_object(json_in(content)):
        stop = "end"  # some servers never give a reason

    error: Exception | None = None
    if stated := completion.get("error") or choice.get("error"):
        error = classify(200, stated, {}, credentials)
    elif completion.get("object") == "error":
        error = classify(200, completion, {}, credentials)
    elif not choice:
        raise ValueError("there is no choice")
    elif stop == "malformed" and reason not in MODELS_OWN:
        native = choice.get("native_finish_reason") or reason
        error = TransientError(f'the server ended the reply with finish_reason "{native}"')
    elif stop == "end" and not (content or reasoning or usage.output):
        error = TransientError("the server sent an empty reply")
    if isinstance(error, CallError):
        error.usage = usage if usage.input else None
        error.may_be_billed = bool(content or reasoning)
    if error:
        raise error

    text = refusal or (json_in(content, reasoning) if stop == "end" else content)
    whole = content if content.strip() else reasoning
    return Reply(
        text=text,
        stop=stop,
        detail=reason if stop == "malformed" else "",
        answered_by=str(completion.get("model")),
        usage=usage,
        raw=None if text in (content, refusal) else whole,
        sent=sent,
    )


def joined(chunks: Iterable[Json]) -> Json:
    """The completion that a stream's chunks add up to."""
    completion: Json = {}
    choice: Json = {}
    parts: dict[str, list[str]] = {name: [] for name in TEXTS}
    for chunk in chunks:
        completion |= {name: value for name, value in chunk.items() if value}
        for one in chunk.get("choices") or ():
            choice |= {name: value for name, value in one.items() if value}
            for name in TEXTS:
                parts[name].append(_text((one.get("delta") or {}).get(name)))
    message = {name: "".join(texts) for name, texts in parts.items()}
    return completion | {"choices": [choice | {"message": message}]}


def json_in(content: str, reasoning: str = "") -> str:
    """The one JSON object that follows any thinking, or else `content` as it is.

    What is around the object is dropped, so it reaches no peer and no later prompt. A draft in the middle of
    the thinking is no answer. `reasoning` counts only if there is no content, and the object ends it.
    """
    if _is_object(content):
        return content
    text = content if content.strip() else reasoning.rstrip("` \r\n\t")
    # A report may itself quote a closing tag, so the last one need not be where the thinking ends.
    starts = [0, *(tag.end() for tag in CLOSING_TAG.finditer(text))]
    for start in reversed(starts[-MOST_TAGS:]):
        before, found, after = _first_object(text[start:])
        stands_alone = not (ANY_TAG.search(before + after) or OPENING.search(after))
        if found and stands_alone and (content.strip() or not after):
            return found
    return content


def _first_object(text: str) -> tuple[str, str, str]:
    """The text before the first JSON object, the object, and the text after it.

    All are empty if there is no object, or if it is broken.
    """
    if opening := OPENING.search(text):
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder().raw_decode(text, opening.start())
            return text[: opening.start()], text[opening.start() : end], text[end:]
    return "", "", ""


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content or "")


def _usage(reported: Json | None) -> Usage:
    if not reported:
        return Usage()
    details = reported.get("prompt_tokens_details") or {}
    prompt = int(reported.get("prompt_tokens") or 0)
    read = int(details.get("cached_tokens") or reported.get("prompt_cache_hit_tokens") or 0)
    written = int(details.get("cache_write_tokens") or reported.get("cache_creation_input_tokens") or 0)
    # Gemini bills thinking, and counts it only in the total.
    output = max(int(reported.get("completion_tokens") or 0), int(reported.get("total_tokens") or 0) - prompt)
    cost = None if reported.get("is_byok") else reported.get("cost")  # with one's own key, it is only a fee
    # A gateway that knows no price may state 0.
    dollars = float(cost) if isinstance(cost, int | float) and cost > 0 else None
    return Usage(max(prompt - read - written, 0), written, read, output, reported, dollars=dollars)
