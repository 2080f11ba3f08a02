"""A policy with its parameters and the team's shape, and the label that names it."""

import re
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from .policies import Adaptive, Always, FixedDelay, Never, Policy
from .tasks.toml_file import suggest

MAX_AGENTS = 16
MAX_ROUNDS = 20
PAPER_POLICIES = ("NEVER", "FIXED_DELAY_3", "FIXED_DELAY_2", "FIXED_DELAY_1", "ALWAYS", "ADAPTIVE")

Agents = Annotated[int, Field(ge=1, le=MAX_AGENTS)]
Rounds = Annotated[int, Field(ge=0, le=MAX_ROUNDS)]
T = TypeVar("T")


@dataclass(frozen=True)
class Team:
    """A later field needs a default that means today's behaviour, so that no label or key changes."""

    agents: Agents = 3
    rounds: Rounds = 5


@dataclass(frozen=True)
class Condition:
    name: str
    policy: Policy
    team: Team

    @cached_property
    def policy_label(self) -> str:
        parameters = changed_fields(self.policy) if isinstance(self.policy, Adaptive) else []
        return f"{self.name}:{','.join(parameters)}" if parameters else self.name

    @cached_property
    def label(self) -> str:
        """The policy's name and whatever is not default, as `parse_condition` reads it."""
        return "+".join([self.policy_label, *changed_fields(self.team)])

    @cached_property
    def schedule(self) -> tuple[bool, ...]:
        """Its decisions for a team that says nothing valid: exact for a fixed policy, a guess for a gate."""
        silence = [[None] * self.team.agents] * self.team.rounds
        return tuple(self.policy.decide(silence[: n + 1]).share for n in range(self.team.rounds))

    @cached_property
    def never_shares(self) -> bool:
        """Also true of a delay as long as the run, and of a gate with no second round."""
        return self.team.rounds < 2 if isinstance(self.policy, Adaptive) else not any(self.schedule)

    @cached_property
    def order(self) -> tuple[Any, ...]:
        """Its place in a table: by team, then by dose, with the policies that choose their own last."""
        gate = isinstance(self.policy, Adaptive)
        return changed_fields(self.team), gate, sum(self.schedule), self.name != "NEVER", self.label


def parse_condition(text: str, team: Team = Team()) -> Condition:
    """Read `NAME[:parameter=value,...][+field=value]...`, in any letter case. Raises ValueError."""
    policy_text, *team_text = text.lower().split("+")
    name, _, parameters = policy_text.partition(":")
    name = name.strip().upper().replace("-", "_")
    name = {"NEVER_SHARE": "NEVER", "ALWAYS_SHARE": "ALWAYS"}.get(name, name)
    try:
        team = with_fields(team, team_text)
        policy: Policy
        if name == "ADAPTIVE":
            policy = with_fields(Adaptive(), parameters.split(",") if parameters else [])
        elif delay := re.fullmatch(r"FIXED_DELAY_([1-9][0-9]?)", name):
            policy = FixedDelay(int(delay[1]))
        elif name in ("NEVER", "ALWAYS"):
            policy = Never() if name == "NEVER" else Always()
        else:
            raise ValueError(f"there is no such policy. {suggest(name, PAPER_POLICIES)}")
        if parameters and name != "ADAPTIVE":
            raise ValueError(f"{name} has no parameters.")
    except ValueError as error:
        raise ValueError(f'policy "{text:.80}": {error}') from None
    return Condition(name, policy, team)


def changed_fields(value: Any) -> list[str]:
    """`name=value` for each field of a dataclass that is not at its default."""
    changed = [field.name for field in fields(value) if getattr(value, field.name) != field.default]
    return [f"{name}={getattr(value, name)}".lower() for name in changed]


def with_fields(value: T, assignments: list[str]) -> T:
    """A dataclass with each `name=value` applied and validated. Raises ValueError."""
    given: dict[str, str] = {}
    for assignment in assignments:
        name, _, text = (part.strip() for part in assignment.partition("="))
        if name not in vars(value):
            raise ValueError(f'"{name}" cannot be set here. {suggest(name, vars(value))}')
        if name in given:
            raise ValueError(f'"{name}" is set twice. Keep one.')
        given[name] = text
    try:
        return TypeAdapter(type(value)).validate_python(vars(value) | given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{problem['loc'][0]} {problem['msg'].removeprefix('Input ')}.") from None
