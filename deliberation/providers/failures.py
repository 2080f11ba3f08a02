"""What a server's error means for an experiment. Every provider follows the same rules."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from ..errors import ModelError
from .client import ContextError, NotYetError, RejectedError, TransientError

ANSWER_LOST = (408, 499, 502, 504, 524)  # a gateway gave up, and the model behind it may not have
TOO_SLOW = (408, 504, 524)
ADD_CREDIT = "Add credit or raise the limit, then run the same command again."
# What is wrong with a whole account, by an error's code or words, and the way out.
ACCOUNT = {
    "spend_limit_reached": f"The spend limit is reached. {ADD_CREDIT}",
    "credit balance is too low|usage limit|insufficient_quota|budget_exceeded|linked_.*billing": ADD_CREDIT,
    "organization_on_hold": "The organization is on hold. See the Console, or ask its administrator.",
    "inference_geo_required": "Give the workspace a default inference geo in the Console.",
    "anthropic-workspace-id": "Set ANTHROPIC_WORKSPACE_ID to the id of a workspace that the key may use.",
    "cmek_(key_disabled|key_network_blocked|not_approved)|organization_type_not_supported": (
        "Ask the organization's administrator."
    ),
}
TOO_LONG = r"prompt is too long|input is too long|context.(length|size|window)|context.*overflow"
# An error in a batch's result, or inside a 200, may have a type and no status.
STATUSES = {
    "invalid_request_error": 400,
    "validationException": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "throttlingException": 429,
    "overloaded_error": 529,
}


def classify(status: int, body: Any, headers: Mapping[str, str], credentials: str) -> Exception:
    """The error to raise for a server's failure.

    `body` is the server's, as JSON or text. With a status of 200, the body itself says what is wrong.
    """
    error = _error_in(body)
    details = error.get("details")
    code = details.get("error_code") if isinstance(details, dict) else None
    codes = [str(one) for one in (code, error.get("code"), error.get("type")) if one]
    lost = status in ANSWER_LOST
    if status == 200:
        stated = (int(one) if re.fullmatch(r"[45]\d\d", one) else STATUSES.get(one) for one in codes)
        status = next(filter(None, stated), 0)
    message = _words(error)
    heading = f"HTTP {status}" if status else "the server reported an error"
    said = f"{heading}: {message:.300}".rstrip(". ")
    cause = " ".join([*codes, message]).lower()

    for pattern, advice in ACCOUNT.items():
        if status < 500 and re.search(pattern, cause):
            return ModelError(f"{said}. {advice}")
    if status == 402:
        return ModelError(f"{said}. {ADD_CREDIT}")
    if code == "schema_compilation_rate_limit_exceeded":
        return NotYetError(said, _wait(headers), status)
    if status in (0, 400, 413, 422) and re.search(TOO_LONG, cause):
        return ContextError(said, None, status)
    retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
    if retry or (retry is None and (status in (0, 408, 409, 429) or status >= 500)):
        transient = TransientError(said, _wait(headers), status, may_be_billed=lost)
        transient.timed_out = status in TOO_SLOW
        return transient
    if (status in (401, 403) and "flagged" not in cause) or re.search("api key (not valid|expired)", cause):
        return ModelError(f"{said}. Check {credentials}, and what it is allowed to use.")
    if status in (404, 405):
        return ModelError(f"{said}. Check the model's name, and --base-url if you gave one.")
    return RejectedError(said, None, status, may_be_billed=lost)


def disconnected(error: Exception) -> TransientError:
    """The error for a lost connection. Unless none was ever made, the request may have been served."""
    cause = error.__cause__
    unsent = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.PoolTimeout)
    transient = TransientError(f"{error} {cause or ''}".strip(), may_be_billed=not unsent)
    transient.timed_out = isinstance(error, httpx2.ReadTimeout) or isinstance(cause, httpx2.ReadTimeout)
    return transient


def _error_in(body: Any) -> dict[str, Any]:
    """The error in a body, however it is wrapped.

    Google sends a list of errors, Bedrock a bare message, and LM Studio an error that is only text.
    """
    if isinstance(body, list) and body:
        return _error_in(body[0])
    if not isinstance(body, dict):
        return {"message": body or ""}
    return _error_in(body["error"]) if body.get("error") else body


def _words(error: dict[str, Any]) -> str:
    """An error's message, with the host's own words that a router puts in `metadata`."""
    metadata = error.get("metadata")
    quoted = metadata.get("raw") if isinstance(metadata, dict) else None
    message = next((error[name] for name in ("message", "Message", "detail") if name in error), error)
    return f"{message}: {quoted}" if quoted else str(message)


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) / per_second):
                return max(seconds, 0)
    with suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None
