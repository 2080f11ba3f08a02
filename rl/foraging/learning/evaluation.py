"""Whole episodes with a fixed policy. A key fixes the worlds and the luck, whatever the gate or policy."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
from jax import Array

from ...runtime import compiled
from ..settings import Settings
from ..world.gates import Gate, consult
from ..world.observation import observe
from ..world.rules import State, fresh, step_all
from .network import Network
from .rollout import Ending, Observations, act, outcome
from .scripted import forage


@compiled
def evaluate(settings: Settings, gate: Gate, network: Network | None, key: Array) -> Ending:
    """Each evaluation episode's outcome. With no network, the scripted forager plays."""
    return outcome(_play(settings, gate, network, key, lambda states: None)[0])


@compiled
def record(settings: Settings, gate: Gate, network: Network, key: Array, episode: int) -> State:
    """One of the episodes that `evaluate` plays, at every tick from 0 to its end."""

    def pick(states: State) -> State:
        one: State = jax.tree.map(lambda leaf: leaf[episode], states)
        return one

    last, earlier = _play(settings, gate, network, key, pick)
    film: State = jax.tree.map(lambda most, end: jnp.concatenate([most, end[None]]), earlier, pick(last))
    return film


def _play(
    settings: Settings, gate: Gate, network: Network | None, key: Array, keep: Callable[[State], State | None]
) -> tuple[State, State | None]:
    def tick(states: State, key: Array) -> tuple[State, State | None]:
        states = consult(settings, gate, states)
        luck = jax.random.uniform(key, states.agents.alive.shape, jnp.float32)
        if network is None:
            actions = forage(settings, jax.vmap(partial(observe, settings))(states), luck)
        else:
            actions = act(settings, network, states, luck, Observations.with_room(luck.size))[0].action
        return step_all(settings, states, actions)[0], keep(states)

    world_key, luck_key = jax.random.split(key)
    states = fresh(settings, world_key, settings.evaluation_episodes)
    return jax.lax.scan(tick, states, jax.random.split(luck_key, settings.ticks))
