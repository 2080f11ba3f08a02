"""The ways in which a trace task's request can be damaged. Each is one file in suite/trace/.

Every handler first takes one field of the request, such as an order's total, and passes it on. The
expression by which it takes that field is its `value`, and gives it its role.
"""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from ...task import Role

FOLDER = Path(__file__).resolve().parents[2] / "suite" / "trace"


class Behaviour(BaseModel):
    """What the handlers of one role do to the field, in words and as the expressions that do it."""

    does: str
    values: tuple[str, ...]


class Service(BaseModel):
    about: str
    subjects: tuple[str, ...]  # the first halves of its topics
    handlers: dict[str, str]  # each one's own job, as an assignment, which is the same in every role


class Mechanism(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    domain: str
    message: str  # what the program calls a request, such as "order"
    field: str
    fields: str  # a description of all of a request's fields, which every seat is shown
    imports: dict[str, tuple[str, ...]]  # the names that handlers may use, by module
    report: str  # this and the test have "{topic}" where the request enters
    test: str
    flawed: Behaviour
    repairing: Behaviour
    sound: Behaviour
    services: dict[str, Service]

    @property
    def behaviours(self) -> dict[Role, Behaviour]:
        return {"flawed": self.flawed, "repairing": self.repairing, "sound": self.sound}

    @property
    def fixed_value(self) -> str:
        """The value that cures any flawed handler: the field as it came."""
        return f'{self.message}["{self.field}"]'

    def opening(self, handler: str, value: str) -> str:
        """A handler's first two lines."""
        return f"def {handler}({self.message}):\n    {self.field} = {value}\n"

    def fix(self, handler: str, value: str) -> tuple[str, str]:
        """The lines of a handler that hold its flaw, and what they become when it is fixed."""
        return self.opening(handler, value), self.opening(handler, self.fixed_value)


@cache
def mechanisms() -> list[Mechanism]:
    texts = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.toml")))
    return [Mechanism.model_validate(tomllib.loads(text)) for text in texts]
