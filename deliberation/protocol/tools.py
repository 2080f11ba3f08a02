"""When a seat has tools, and how its replies ask for them.

A reply is the usual object with one more field, `look`. So tools need nothing of a service but JSON, and a
conversation keeps one schema, which a prompt cache needs.
"""

import math
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from ..tasks.code.tools import Look
from ..tasks.task import Task
from .team import Team

DEFAULT_STEPS = 8
LOOKS_A_STEP = 3

# This is written out, because it is part of a call's key.
LOOKS = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {
            "tool": {"type": "string", "enum": ["list", "search", "read"]},
            "path": {"type": "string"},
            "text": {"type": "string"},
            "line": {"type": "integer"},
        },
        "required": ["tool", "path", "text", "line"],
        "additionalProperties": False,
    },
}


class Looking(BaseModel):
    look: tuple[Look, ...] = ()


def first_steps(task: Task, team: Team) -> int:
    """How many steps with tools a seat may take in round 1. With none, its files are in its prompt."""
    return team.tools or (DEFAULT_STEPS if task.excess else 0)


def steps_in(number: int, at_first: int) -> int:
    """The steps in a round. A seat keeps what it has read, so later rounds need only a few."""
    return at_first if number == 1 else math.ceil(at_first / 4)


def with_looks(schema: dict[str, Any]) -> dict[str, Any]:
    properties = {"look": LOOKS} | schema["properties"]
    return schema | {"properties": properties, "required": list(properties)}


def split_looks(text: str) -> tuple[tuple[Look, ...], str]:
    """What a reply asks to see, and the rest of it as JSON. Raises ValueError."""
    looks = Looking.model_validate_json(text).look
    rest = {name: value for name, value in from_json(text).items() if name != "look"}
    return looks, to_json(rest).decode()
