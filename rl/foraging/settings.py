"""Every number of the world and of PPO, the two presets, and the modes. Nothing here imports JAX."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

CONDITIONS = ("decline", "energy_crisis", "inequality")
CHANNELS = ("recruitment", "presence", "pickup", "distress")
MAX_STEPS_PER_UPDATE = 2**23
MAX_CELLS = 2**23
PAPER_MODES = ("ALWAYS_OFF", "ALWAYS_ON", "ADAPTIVE")
MODES = (*PAPER_MODES, "DELAYED", "CURRICULUM")
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")  # safe in a file's name, a spreadsheet and Markdown
BUILT_IN = re.compile("|".join([*MODES, "DELAYED_(0|[1-9][0-9]{0,4})", "CURRICULUM_[1-9][0-9]?"]))
NEVER = 2**31 - 1  # a tick that no episode reaches

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Energy = Annotated[int, Field(ge=0, le=1_000_000)]
PerChannel = Annotated[tuple[Share, ...], Field(strict=False)]


class World(BaseModel):
    """The numbers of the world. Distances count a diagonal as one cell."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    size: int = Field(20, ge=5, le=128)
    slots: int = Field(32, ge=1, le=256)
    ticks: int = Field(500, ge=2, le=10_000)
    nest_radius: int = Field(2, ge=0)
    start_population: int = Field(8, ge=1)

    start_energy: Energy = Field(200, ge=1)
    max_energy: Energy = 300
    drain: Energy = 1
    delivery_energy: Energy = 35
    birth_threshold: Energy = 220
    child_energy: Energy = Field(80, ge=1)

    sources: int = Field(2, ge=1, le=64)
    stock: int = Field(10, ge=1, le=1_000_000)
    food_distance: int = 6
    pickup_radius: int = Field(1, ge=0)
    sense_radius: int = Field(2, ge=0, le=128)
    pickup_reward: Weight = 0.1
    delivery_reward: Weight = 0.9

    deposit: PerChannel = (0.5, 0.05, 1.0, 0.2)
    diffusion: PerChannel = (0.05, 0.02, 0.2, 0.1)
    decay: PerChannel = (0.03, 0.005, 0.02, 0.05)
    distress_energy: Energy = 50

    gate_tick: int = Field(250, ge=1)
    gate_energy: Share = 0.5
    gate_gini: Share = 0.6

    @model_validator(mode="after")
    def _the_world_is_possible(self) -> Self:
        for name in ("deposit", "diffusion", "decay"):
            if len(getattr(self, name)) != len(CHANNELS):
                raise ValueError(f"{name} needs a number for each channel: {', '.join(CHANNELS)}.")
        for small, large in [
            ("start_population", "slots"),
            ("start_energy", "max_energy"),
            ("child_energy", "birth_threshold"),
        ]:
            if getattr(self, small) > getattr(self, large):
                raise ValueError(
                    f"{small} ({getattr(self, small)}) must not be above {large} ({getattr(self, large)})."
                )
        if self.gate_tick >= self.ticks:
            raise ValueError(f"gate_tick ({self.gate_tick}) must be below ticks ({self.ticks}).")
        if self.food_distance <= (reach := self.nest_radius + self.pickup_radius):
            raise ValueError(
                f"food_distance ({self.food_distance}) must be above nest_radius + pickup_radius ({reach}), "
                "or food could be picked up inside the nest."
            )
        if self.food_distance > self.centre:
            raise ValueError(
                f"food_distance ({self.food_distance}) must not be above half of size ({self.size}), "
                "or no cell could hold food."
            )
        return self

    @property
    def centre(self) -> int:
        return self.size // 2


class Settings(World):
    """A world, and how a policy is trained and evaluated in it."""

    worlds: int = Field(32, ge=1, le=4096)
    rollout: int = Field(128, ge=1)
    hidden: int = Field(64, ge=1, le=1024)
    learning_rate: float = Field(3e-4, gt=0, le=1)
    epochs: int = Field(4, ge=1, le=32)
    minibatch: int = Field(256, ge=1)
    gamma: Share = 0.99
    gae_lambda: Share = 0.95
    clip: float = Field(0.2, gt=0, le=1)
    entropy_weight: Weight = 0.01
    value_weight: Weight = 0.5
    gradient_clip: Weight = Field(0.5, gt=0)

    evaluate_every: int = Field(5_000_000, ge=1)
    evaluation_episodes: int = Field(128, ge=1, le=4096)

    @model_validator(mode="after")
    def _the_update_fits(self) -> Self:
        update = f"worlds x rollout x slots ({self.steps_per_update:,})"
        if self.steps_per_update > MAX_STEPS_PER_UPDATE:
            raise ValueError(f"{update} is over the limit of {MAX_STEPS_PER_UPDATE:,} steps an update.")
        if self.minibatch > self.steps_per_update:
            raise ValueError(f"minibatch ({self.minibatch:,}) must not be above {update}.")
        for name in ("worlds", "evaluation_episodes"):
            if (cells := getattr(self, name) * self.size**2) > MAX_CELLS:
                raise ValueError(f"{name} x size x size ({cells:,}) is over the limit of {MAX_CELLS:,}.")
        return self

    @property
    def steps_per_update(self) -> int:
        """A step is one slot for one tick, whether or not its agent is alive."""
        return self.worlds * self.rollout * self.slots

    def updates_in(self, steps: int) -> int:
        """The whole updates that fit in `steps`, and at least one."""
        return max(1, steps // self.steps_per_update)


# Fixed from ALWAYS_OFF runs alone, before any policy was trained with the field: see docs/foraging-study.md.
PRESETS: dict[str, dict[str, int]] = {"easy": {"sources": 3}, "hard": {"sources": 2}}


def preset(task: str, overrides: Mapping[str, Any] | None = None) -> Settings:
    """A task's settings. Raises pydantic's ValidationError for a bad override."""
    return Settings.model_validate({**PRESETS[task], **(overrides or {})})


class Schedule(NamedTuple):
    """What a built-in mode does: the field is on from `tick`, once `progress` of the training is done."""

    tick: int
    progress: float = 0
    needs_distress: bool = False


def schedule(world: World, mode: str) -> Schedule:
    """A built-in mode's schedule. `DELAYED_125` opens at tick 125, and `CURRICULUM_25` after 25%."""
    match mode.split("_"):
        case ["ALWAYS", "OFF"]:
            return Schedule(NEVER)
        case ["ALWAYS", "ON"]:
            return Schedule(0)
        case ["ADAPTIVE"]:
            return Schedule(world.gate_tick, needs_distress=True)
        case ["DELAYED", *tick]:
            return Schedule(int(tick[0]) if tick else world.gate_tick)
        case ["CURRICULUM", *percent]:
            return Schedule(0, int(percent[0]) / 100 if percent else 0.5)
    raise KeyError(mode)
