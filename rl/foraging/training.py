"""One policy's training. Each update draws its chance from (seed, update), so a resumed run is exact."""

from enum import IntEnum
from functools import partial
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from . import network, ppo
from .gate import CONDITIONS, Gate
from .rollout import Outcome, collect, staggered
from .runtime import compiled
from .settings import Settings
from .state import State


class Stream(IntEnum):
    """The uses of a seed. None depends on the mode, so modes are paired."""

    START = 0
    ROLLOUT = 1
    SHUFFLE = 2
    EVALUATION = 3


class Trainee(NamedTuple):
    learner: ppo.Learner
    worlds: State


def key_for(seed: int, stream: Stream, update: int = 0) -> Array:
    words = np.random.SeedSequence([seed, stream, update]).generate_state(2)
    key: Array = jax.random.wrap_key_data(jax.numpy.asarray(words), impl="threefry2x32")
    return key


@partial(jax.jit, static_argnums=0)
def start(settings: Settings, gate: Gate, key: Array) -> Trainee:
    network_key, world_key = jax.random.split(key)
    first = network.initial(settings.hidden, network_key)
    return Trainee(
        ppo.Learner(first, ppo.optimiser(settings).init(first)), staggered(settings, gate, world_key)
    )


@compiled
def experience(
    settings: Settings, gate: Gate, trainee: Trainee, key: Array
) -> tuple[State, ppo.Batch, Array, Outcome]:
    worlds, rollout = collect(settings, gate, trainee.learner.network, trainee.worlds, key)
    return worlds, ppo.prepare(settings, rollout), rollout.timed_out, rollout.outcome


learn = compiled(ppo.learn)


def update(
    settings: Settings, gate: Gate, trainee: Trainee, seed: int, number: int
) -> tuple[Trainee, dict[str, int]]:
    """Update `number`, and its row of the log: totals over the episodes that ended during it."""
    worlds, batch, timed_out, outcomes = experience(
        settings, gate, trainee, key_for(seed, Stream.ROLLOUT, number)
    )
    alive, ended = np.asarray(batch.alive), np.asarray(timed_out)
    order = ppo.deal(settings, alive, np.random.default_rng([seed, Stream.SHUFFLE, number]))
    learner = learn(settings, trainee.learner, batch, order)
    totals = {name: int(column[ended].sum()) for name, column in columns(outcomes).items()}
    effort = {"living_steps": int(alive.sum()), "gradient_steps": len(order), "episodes": int(ended.sum())}
    return Trainee(learner, worlds), effort | totals


def columns(outcomes: Outcome) -> dict[str, np.ndarray]:
    """Outcomes as named whole numbers, with a column for each of the gate's conditions."""
    named = outcomes._asdict()
    named |= dict(zip(CONDITIONS, np.moveaxis(np.asarray(named.pop("distress")), -1, 0), strict=True))
    return {name: np.asarray(column, np.int64) for name, column in named.items()}
