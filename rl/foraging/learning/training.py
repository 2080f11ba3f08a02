"""One policy's training. Each update draws its chance from (seed, update), so a resumed run is exact."""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from ...runtime import compiled
from ..settings import CONDITIONS, Settings
from ..world.gates import Gate
from ..world.rules import State, fresh
from . import network, ppo, rollout
from .rollout import Ending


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


def start(settings: Settings, gate: Gate, key: Array) -> Trainee:
    """A new policy, and worlds spread evenly over an episode, so that a rollout has some at every stage.

    They get there by random play, as an untrained policy would. Each world's clock is set so that it times
    out on the way and starts again, and so every episode that training sees is a whole one.
    """
    rollouts = -(-settings.ticks // settings.rollout)
    learner, keys = begin(settings, key)
    world_key, *keys = keys
    random_play = jax.tree.map(np.zeros_like, learner.network)
    starts = np.arange(settings.worlds, dtype=np.int32) * settings.ticks // settings.worlds
    worlds = jax.tree.map(lambda leaf: np.asarray(leaf)[: settings.worlds], draw(settings, world_key).spares)
    worlds = worlds._replace(tick=(starts - rollouts * settings.rollout) % settings.ticks)
    for key in keys:
        worlds = experience(settings, gate, random_play, worlds, draw(settings, key))[0]
    return Trainee(learner, worlds)


@cache
def shapes(settings: Settings) -> Trainee:
    """A trainee with the shape and type of each array in its place."""
    key = key_for(0, Stream.START)
    worlds = jax.eval_shape(lambda: fresh(settings, key, settings.worlds))
    return Trainee(jax.eval_shape(lambda: _begin(settings, key)[0]), worlds)


def _begin(settings: Settings, key: Array) -> tuple[ppo.Learner, list[Array]]:
    network_key, world_key = jax.random.split(key)
    keys = jax.random.split(world_key, 1 + -(-settings.ticks // settings.rollout))
    return ppo.beginner(settings, network.initial(settings.hidden, network_key)), list(keys)


@compiled
def experience(
    settings: Settings, gate: Gate, policy: network.Network, worlds: State, chance: rollout.Chance
) -> tuple[State, Array, ppo.Batch, Array, Ending]:
    worlds, observations, played = rollout.collect(settings, gate, policy, worlds, chance)
    return worlds, observations, ppo.prepare(settings, played), played.timed_out, played.outcome


begin = compiled(_begin)
draw = compiled(rollout.draw)
learn = compiled(ppo.learn)


def update(
    settings: Settings, gate: Gate, trainee: Trainee, seed: int, number: int
) -> tuple[Trainee, dict[str, int]]:
    """Make update `number`. Its row of the log has totals over the episodes that ended during it."""
    chance = draw(settings, key_for(seed, Stream.ROLLOUT, number))
    worlds, observations, batch, timed_out, outcomes = experience(
        settings, gate, trainee.learner.network, trainee.worlds, chance
    )
    alive, ended = np.asarray(batch.alive), np.asarray(timed_out)
    order = ppo.deal(settings, alive, np.random.default_rng([seed, Stream.SHUFFLE, number]))
    learner = learn(settings, trainee.learner, observations, batch, order)
    totals = {name: int(column[ended].sum()) for name, column in columns(outcomes).items()}
    effort = {"living_steps": int(alive.sum()), "gradient_steps": len(order), "episodes": int(ended.sum())}
    return Trainee(learner, worlds), effort | totals


def columns(outcomes: Ending) -> dict[str, np.ndarray]:
    """Outcomes as named whole numbers, with a column for each of the gate's conditions."""
    named = outcomes._asdict()
    named |= dict(zip(CONDITIONS, np.moveaxis(np.asarray(named.pop("distress")), -1, 0), strict=True))
    return {name: np.asarray(column, np.int64) for name, column in named.items()}
