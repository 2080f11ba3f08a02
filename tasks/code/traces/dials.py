"""What a user can set about trace tasks, and the names that say how it was set."""

import re
from itertools import combinations
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

DEFAULT_DEPTHS = range(1, 6)
SHALLOWEST_LEAD = 3  # the false lead, its repair and the truth each take a hop
NAME = re.compile(
    r"trace(?:-depth(?P<depth>\d+))?(?:-(?P<false_lead>lead|nolead))?"
    r"(?:-routes(?P<routes>\d+))?(?:-seed(?P<seed>\d+))?-(?P<number>\d{3,6})"
)


class Shape(NamedTuple):
    """The hops that matter on a failing route, counted from 1."""

    depth: int
    lead: int | None = None
    repair: int | None = None  # the hop that undoes the false lead's damage


class Dials(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    depth: int | None = Field(None, ge=1, le=10)  # None mixes the default depths
    false_lead: bool | None = None  # None gives one to every second task
    routes: int = Field(60, ge=12, le=240)  # in each service's table
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _leave_room_for_the_lead(self) -> Self:
        if self.false_lead and self.depth and self.depth < SHALLOWEST_LEAD:
            raise ValueError(
                f"a false lead needs a depth of {SHALLOWEST_LEAD} or more, since it and its repair come "
                "before the truth."
            )
        return self

    @property
    def shapes(self) -> list[list[Shape]]:
        """Every shape that is allowed, in a list of those with a false lead and a list of those without."""
        depths = [self.depth] if self.depth else DEFAULT_DEPTHS
        plain = [Shape(depth) for depth in depths]
        misleading = [Shape(depth, *hops) for depth in depths for hops in combinations(range(1, depth), 2)]
        if self.false_lead is False or not misleading:
            return [plain]
        return [misleading] if self.false_lead else [misleading, plain]

    def name(self, number: int) -> str:
        """A task's name holds every dial that is not at its default, so it alone can make the task again."""
        parts = ["trace"]
        if self.depth:
            parts.append(f"depth{self.depth}")
        if self.false_lead is not None:
            parts.append("lead" if self.false_lead else "nolead")
        if self.routes != Dials().routes:
            parts.append(f"routes{self.routes}")
        if self.seed:
            parts.append(f"seed{self.seed}")
        return "-".join([*parts, f"{number + 1:03}"])


def read_name(name: str) -> tuple[Dials, int] | None:
    """The dials and the number of the task with this name, or None if no trace task has it."""
    if not (match := NAME.fullmatch(name.lower())):
        return None
    given: dict[str, object] = {key: text for key, text in match.groupdict().items() if text}
    if "false_lead" in given:
        given["false_lead"] = given["false_lead"] == "lead"
    del given["number"]
    try:
        dials = Dials.model_validate(given)
    except ValueError:
        return None
    number = int(match["number"]) - 1
    return (dials, number) if number >= 0 and dials.name(number) == name.lower() else None
