"""Generated hidden profiles: what every seat knows favours a decoy, and the pooled facts favour the truth."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import cycle, permutations
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..shuffling import shuffled
from ..task import Task, TaskClaim
from .task import QuestionTask

RULE = "Each fact is one good point, and all count the same. Which has the most good points?"
ORDERS = list(permutations(range(3)))


class ProfileDials(BaseModel):
    """What a user can set about hidden profiles, as in --task hidden:views=4."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    common: int = Field(2, ge=2, le=11)  # facts for the decoy, which every seat has
    private: int = Field(3, ge=3, le=12)  # facts for the truth, which are dealt among the views
    third: int = Field(0, ge=0, le=10)  # facts for the third option, which every seat has
    views: int = Field(3, ge=2, le=12)
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _hide_the_truth(self) -> Self:
        if self.private <= self.common:
            raise ValueError("private must be more than common, or the pooled facts would favour the decoy.")
        if self.private < self.views:
            raise ValueError("private must be at least views, so that each view has a fact of its own.")
        if self.private > (most := (self.common - 1) * self.views):
            raise ValueError(f"private can be at most {most}, or some view would not favour the decoy.")
        if self.third >= self.common:
            raise ValueError("third must be less than common, or no view would favour the decoy.")
        return self

    @property
    def label(self) -> str:
        """The part of a task's name that lists each dial not at its default, to tell such tasks apart."""
        return "".join(f"-{name}{value}" for name, value in self.model_dump(exclude_defaults=True).items())


class Cast(NamedTuple):
    """One setting of settings.toml, with one of its sets of three names."""

    domain: str
    question: str
    merits: list[str]
    names: list[str]


def generate(dials: ProfileDials, number: int) -> QuestionTask:
    """One hidden profile. It depends on its dials and its number, and not on how many are made.

    The casts take turns. Each six tasks of a cast have every order of the truth, the decoy and the third
    option once, and give each name each part twice. Each 36 pair every order with every way to name them.
    """
    turn, which = divmod(number, len(_casts()))
    cast = _casts()[which]
    cycle_number, step = divmod(turn, 36)
    order = shuffled(ORDERS, dials.seed, "order", which, cycle_number)[step % 6]
    naming = shuffled(ORDERS, dials.seed, "names", which, cycle_number)[(step + step // 6) % 6]
    truth, decoy, third = parts = [cast.names[index] for index in naming]

    merits = cycle(shuffled(cast.merits, dials.seed, "merits", number))
    private = [f"{truth} {next(merits)}." for _ in range(dials.private)]
    misleading = [f"{decoy} {next(merits)}." for _ in range(dials.common)]
    others = [f"{third} {next(merits)}." for _ in range(dials.third)]
    task = QuestionTask.of(
        name=f"hidden{dials.label}-{number + 1:03}",
        question=f"{cast.question} {RULE}",
        choices=[parts[index] for index in order],
        truth=[truth],
        decoys=[decoy],
        common=misleading + others,
        private=[private[view :: dials.views] for view in range(dials.views)],
        domain=cast.domain,
    )
    task = task.model_copy(update={"files": dict(shuffled(task.files.items(), dials.seed, "facts", number))})
    if failed := [claim for claim in prove(task) if claim.problem]:
        raise ValueError(f"{task.name} fails its proof that {failed[0].text}: {failed[0].problem}")
    return task


def prove(task: Task) -> list[TaskClaim]:
    """Check a profile's claims by counting each option's good points, in the words that seats are sent."""
    about = {name: [option for option in task.outline if option in fact] for name, fact in task.files.items()}

    def leads(text: str, view: Iterable[str], wanted: tuple[str, ...]) -> TaskClaim:
        points = Counter(option for name in view for option in about[name])
        most = max(points.values(), default=0)
        leaders = tuple(option for option in task.outline if points[option] == most)
        tally = ", ".join(f"{option} {points[option]}" for option in task.outline)
        return TaskClaim(text, None if leaders == wanted else f"the points are {tally}.")

    vague = [task.files[name] for name, options in about.items() if len(options) != 1]
    pooled = {name for view in task.views for name in view}
    return [
        TaskClaim("each fact is about one option", f'"{vague[0]}" is not.' if vague else None),
        *(leads(f"view {n} alone favours the decoy", view, task.decoys) for n, view in enumerate(task.views)),
        leads("the views together favour the truth alone", pooled, task.truth),
    ]


@cache
def _casts() -> list[Cast]:
    settings = tomllib.loads(Path(__file__).with_name("settings.toml").read_text(encoding="utf-8"))
    return [
        Cast(domain, setting["question"], setting["merits"], setting["names"][index])
        for index in range(2)
        for domain, setting in settings.items()
    ]
