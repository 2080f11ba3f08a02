"""Who takes part in a run, and who hears whom. Every variation of a team comes down to a row of seats."""

from dataclasses import dataclass, replace
from typing import Literal

from ..model_names import CONFEDERATE, shown
from ..tasks.task import Task
from .team import Team

View = int | Literal["all", "none"]  # a number rotates with the replicate


@dataclass(frozen=True)
class Seat:
    """Only members are scored, seen by the policy and asked for a verdict. They come first in the row."""

    view: View
    model: str = ""  # the run's, if empty
    role: str = ""
    hears: tuple[int, ...] = ()
    kind: Literal["member", "placebo", "confederate"] = "member"
    heard_from: int = 1  # the first round whose scratchpad a share delivers
    among: int | None = None  # how many seats the task's views are dealt to

    def files(self, task: Task, replicate: int) -> tuple[str, ...]:
        if isinstance(self.view, int):
            return task.view(self.view, replicate, self.among)
        return tuple(task.files) if self.view == "all" else ()

    @property
    def remarks(self) -> list[str]:
        """What a reader must know of it."""
        if self.kind == "confederate":
            return [f"a scripted confederate, heard from round {self.heard_from}, not scored"]
        remarks = ["a placebo peer, not scored" * (self.kind == "placebo"), shown(self.model), self.role]
        return [remark for remark in remarks if remark]


def team_seats(team: Team) -> tuple[Seat, ...]:
    members, size = _members(team), team.agents
    extras = [replace(seat, kind="placebo") for seat in members if team.peers == "placebo"]
    first_peer, confederates = len(extras), []
    if team.confederate != "none":
        confederates.append(size + len(extras))
        model = f"{CONFEDERATE}/{team.confederate}"
        extras.append(Seat("none", model, kind="confederate", heard_from=team.confederate_from))
    for number, seat in enumerate(members):
        peers = [first_peer + other for other in range(size) if _linked(team, number, other)]
        members[number] = replace(seat, hears=(*peers, *confederates))
    return *members, *extras


def solo_seats(team: Team) -> tuple[Seat, ...]:
    return (replace(_members(team)[0], view="all"),)


def vote_seats(team: Team) -> tuple[Seat, ...]:
    """A copy of each member for every call that it would have made."""
    return tuple(_members(team)) * (team.rounds + 1)


def _members(team: Team) -> list[Seat]:
    models, roles = dict(team.models), dict(team.roles)
    views: list[View] = [number if team.views == "split" else team.views for number in range(team.agents)]
    return [
        Seat(view, models.get(number, ""), roles.get(number, ""), among=team.agents)
        for number, view in enumerate(views)
    ]


def _linked(team: Team, one: int, other: int) -> bool:
    if one == other:
        return False
    if team.topology == "ring":
        return (one - other) % team.agents in (1, team.agents - 1)
    return team.topology == "everyone" or 0 in (one, other)
