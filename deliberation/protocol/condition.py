"""A policy with its parameters and the team's shape, and the label that names it."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any

from ..text import suggest
from .fields import assigned, changed_fields, with_fields
from .policies import (
    CUSTOM,
    Adaptive,
    Always,
    FixedDelay,
    Never,
    OwnPolicy,
    Policy,
    Random,
    Schedule,
    Shares,
    Window,
)
from .team import Seat, Team, parts, solo_seats, team_seats, vote_seats, with_settings

PAPER_POLICIES = ("NEVER", "FIXED_DELAY_3", "FIXED_DELAY_2", "FIXED_DELAY_1", "ALWAYS", "ADAPTIVE")
PAPER_TEAM = Team()
BASELINES = {"SOLO": solo_seats, "VOTE": vote_seats}
MOST_ROUNDS_OF_SCHEDULES = 10  # each round doubles their number


@dataclass(frozen=True)
class Condition:
    """A baseline stands in for `team`, and has seats and rounds of its own."""

    name: str
    policy: Policy
    team: Team

    @cached_property
    def seats(self) -> tuple[Seat, ...]:
        return BASELINES.get(self.name, team_seats)(self.team)

    @cached_property
    def agents(self) -> int:
        """The seats that are scored."""
        return sum(seat.kind == "member" for seat in self.seats)

    @property
    def rounds(self) -> int:
        return 0 if self.name == "VOTE" else self.team.rounds

    @property
    def told_size(self) -> int:
        """The size of the team, as its prompts have it."""
        return 1 if self.name == "SOLO" else self.team.agents + (self.team.confederate != "none")

    def audible(self, seat: int, after_round: int) -> list[int]:
        """The seats whose scratchpads a share would bring to this one."""
        return [other for other in self.seats[seat].hears if self.seats[other].heard_from <= after_round]

    def models(self, of_run: str) -> list[str]:
        """Those that must be asked."""
        return list(dict.fromkeys(seat.model or of_run for seat in self.seats if seat.kind != "confederate"))

    @property
    def gate(self) -> Adaptive | None:
        """The one that decides its dose, if any."""
        policy = self.policy.gate if isinstance(self.policy, Random) else self.policy
        return policy if isinstance(policy, Adaptive) else None

    @property
    def pilot(self) -> "Condition | None":
        """The condition whose dose this one copies."""
        if isinstance(self.policy, Random):
            return replace(self, name="ADAPTIVE", policy=self.policy.gate)
        return None

    @cached_property
    def policy_label(self) -> str:
        parameters = changed_fields(self.gate) if self.gate else []
        return f"{self.name}:{','.join(parameters)}" if parameters else self.name

    @cached_property
    def label(self) -> str:
        """The policy's name and whatever is not default, as `parse_condition` reads it."""
        return "+".join([self.policy_label, *self.team.settings])

    @property
    def fixed(self) -> bool:
        """Whether it decides without regard to what is said."""
        return isinstance(self.policy, Never | Always | FixedDelay | Window | Schedule)

    @cached_property
    def schedule(self) -> tuple[bool, ...]:
        """Its decisions: exact for a fixed policy, and a guess of silence for any other."""
        return tuple(self.fixed and self.policy.decide([[]] * n).share for n in range(1, self.rounds + 1))

    @cached_property
    def onset(self) -> int:
        """The round after which a fixed policy first shares, or else 0."""
        return self.schedule.index(True) + 1 if any(self.schedule) else 0

    @cached_property
    def same_as_never(self) -> bool:
        """Also true of a delay as long as the run, and of a gate with no second round."""
        if self.name in BASELINES:
            return False
        return not any(self.schedule) if self.fixed else self.rounds < (2 if self.gate else 1)

    @cached_property
    def order(self) -> tuple[Any, ...]:
        """Its place in a table: by team, then the curve, windows, schedules, gates and baselines."""
        window = self.onset if isinstance(self.policy, Window) else 0
        family = self.name in BASELINES, not self.fixed, isinstance(self.policy, Schedule), window
        return self.team.settings, family, sum(self.schedule), self.name != "NEVER", self.label


def parse_condition(text: str, team: Team = PAPER_TEAM) -> Condition:
    """Read `NAME[:parameter=value,...][+setting=value]...`, in any letter case. Raises ValueError."""
    policy_text, *settings = parts(text)
    name, _, parameters = policy_text.partition(":")
    name = name.strip().upper().replace("-", "_")
    name = {"NEVER_SHARE": "NEVER", "ALWAYS_SHARE": "ALWAYS"}.get(name, name)
    try:
        team = with_settings(team, settings)
        team.check()
        return Condition(name, _policy(name, parameters, team.rounds), team)
    except ValueError as error:
        raise ValueError(f'policy "{text:.80}": {error}') from None


condition_of = cache(parse_condition)


def windows(rounds: int) -> list[str]:
    """Every window that fits."""
    return [f"WINDOW_{start}_{n}" for start in range(1, rounds + 1) for n in range(1, rounds - start + 2)]


def schedules(rounds: int) -> list[str]:
    """Every way to share or not after each round. Raises ValueError."""
    if rounds > MOST_ROUNDS_OF_SCHEDULES:
        raise ValueError(
            f"{rounds} rounds have {2**rounds:,} schedules, and all can be run for at most "
            f"{MOST_ROUNDS_OF_SCHEDULES} rounds. Lower --rounds, or use --windows."
        )
    return [schedule_name(shares) for shares in product((False, True), repeat=rounds)]


def schedule_name(shares: Shares) -> str:
    """The plainest name that it has, so that it takes its place on the curve or among the windows."""
    digits = "".join("01"[share] for share in shares)
    silent, dose = digits.find("1"), sum(shares)
    if not dose:
        return "NEVER"
    if "0" in digits.strip("0"):
        return f"SCHEDULE_{digits}"
    if not shares[-1]:
        return f"WINDOW_{silent + 1}_{dose}"
    return f"FIXED_DELAY_{silent}" if silent else "ALWAYS"


def _policy(name: str, parameters: str, rounds: int) -> Policy:
    if name in ("ADAPTIVE", "RANDOM"):
        gate = with_fields(Adaptive(), assigned(parameters.split(",") if parameters else []))
        return gate if name == "ADAPTIVE" else Random(gate)
    policy: Policy
    if delay := re.fullmatch(r"FIXED_DELAY_([1-9][0-9]?)", name):
        policy = FixedDelay(int(delay[1]))
    elif window := re.fullmatch(r"WINDOW_([1-9][0-9]?)_([1-9][0-9]?)", name):
        policy = Window(int(window[1]), int(window[2]))
        if policy.last > rounds:
            raise ValueError(f"it would share after round {policy.last}, and a run has {rounds}.")
    elif schedule := re.fullmatch(rf"SCHEDULE_([01]{{{rounds}}})", name):
        policy = Schedule(tuple(digit == "1" for digit in schedule[1]))
    elif name in ("NEVER", "ALWAYS", *BASELINES):
        policy = Always() if name == "ALWAYS" else Never()
    elif re.fullmatch(rf"{CUSTOM}\w+", name):
        policy = OwnPolicy(name)
    elif name.startswith("WINDOW"):
        raise ValueError("a window is WINDOW_s_n: n shares, from round s on. Both start at 1.")
    elif name.startswith("SCHEDULE"):
        raise ValueError(
            f"a schedule needs a digit for each round, and a run has {rounds}. 1 shares after that round, "
            f"and 0 does not, as in SCHEDULE_{('10' * rounds)[:rounds]}."
        )
    else:
        choices = [*PAPER_POLICIES, "WINDOW_s_n", "SCHEDULE_10100", "RANDOM", *BASELINES, "FILE.py:NAME"]
        raise ValueError(f"there is no such policy. {suggest(name, choices)}")
    if parameters:
        raise ValueError(f"{name} has no parameters.")
    return policy
