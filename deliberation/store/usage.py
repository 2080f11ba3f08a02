"""What a model's stored calls show of its habits, for pricing the calls to come."""

import sqlite3
from typing import NamedTuple

from .ledger import ENOUGH_REPLIES

LATEST = 2000  # calls, which are enough to measure a prompt's tokens and the cache by
OWN = "(SELECT * FROM calls WHERE model = :model)"
RECENT = f"(SELECT * FROM calls WHERE model = :model ORDER BY id DESC LIMIT {LATEST})"


class ToolUse(NamedTuple):
    """Means over the turns of seats that had tools."""

    first_steps: float  # in round 1
    later_steps: float | None
    result_characters: float  # for each step
    scratchpad_characters: float


class Measured(NamedTuple):
    reply_tokens: float
    reply_characters: float
    characters: float | None  # to a token of a prompt
    hits: float | None  # the fraction that read the cache, of the calls that went on with a conversation
    hits_are_live: bool  # though the calls to come are batched, and so will hit less often
    attempts: float  # for each reply that stood
    tools: ToolUse | None


def measure(db: sqlite3.Connection, model: str, batch: bool) -> Measured | None:
    """A model's habits, or None if too few calls are stored. `batch` says how its next calls will be sent."""
    given = {"model": model, "batch": batch}
    asked_again = "SELECT earlier_call FROM turns UNION SELECT earlier_call FROM steps"
    [(number, tokens, reply_characters, again)] = db.execute(
        f"SELECT count(*), avg(output), avg(length(text)), total(own.id IN ({asked_again})) "
        f"FROM {OWN} own JOIN texts ON texts.id = reply",
        given,
    )
    if number < ENOUGH_REPLIES or not tokens:
        return None
    sent = (
        "SELECT total(length(text)) FROM json_each(messages) message "
        "JOIN texts ON texts.id = json_extract(message.value, '$[1]')"
    )
    [(characters,)] = db.execute(
        f"SELECT total(({sent}) + length(text)) / total(uncached_input + cache_write + cache_read) "
        f"FROM {RECENT} JOIN texts ON texts.id = schema",
        given,
    )
    by_way = db.execute(
        f"SELECT avg(cache_read > 0), batched FROM {RECENT} WHERE json_array_length(messages) > 1 "
        f"AND batched <= :batch GROUP BY batched HAVING count(*) >= {ENOUGH_REPLIES} ORDER BY batched DESC",
        given,
    )
    hits, batched = by_way.fetchone() or (None, batch)
    attempts, tools = number / max(number - again, 1), _tool_use(db, model)
    return Measured(tokens, reply_characters, characters, hits, batch and not batched, attempts, tools)


def _tool_use(db: sqlite3.Connection, model: str) -> ToolUse | None:
    """How a model uses tools, or None if it never had them. A turn that several runs share counts once."""
    given = {"model": model}
    schemas = f"SELECT id FROM texts WHERE id IN (SELECT schema FROM {OWN}) AND text LIKE '%\"look\":%'"
    steps = "SELECT count(*) FROM steps WHERE (run, round, seat) = (turns.run, turns.round, turns.seat)"
    [(first, later, scratchpad)] = db.execute(
        "SELECT avg(iif(round = 1, taken, NULL)), avg(iif(round > 1, taken, NULL)), avg(length(text)) "
        f"FROM (SELECT round, reply, ({steps}) AS taken FROM turns JOIN {OWN} own ON own.id = call "
        f"WHERE schema IN ({schemas}) GROUP BY call) JOIN texts ON texts.id = reply",
        given,
    )
    [(result,)] = db.execute(
        f"SELECT avg(length(text)) FROM {OWN} JOIN texts ON texts.id = json_extract(messages, '$[#-1][1]') "
        "WHERE json_extract(messages, '$[#-2][1]') IN (SELECT reply FROM steps JOIN calls ON id = call)",
        given,
    )
    return None if first is None else ToolUse(first, later, result or 0, scratchpad)
