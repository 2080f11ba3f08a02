"""Playing many worlds at once, with a new episode wherever one ends."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from .gate import Gate
from .network import ACTIONS, Network, chosen, forward, sample
from .observation import FEATURES, observe
from .settings import Settings, World
from .state import State
from .world import reset, step

CHUNK = 64


class Choice(NamedTuple):
    action: Array  # int32
    log_probability: Array  # float32
    value: Array  # float32


class Outcome(NamedTuple):
    """How an episode ended."""

    deliveries: Array  # int32
    population: Array  # int32
    gate_open: Array  # bool
    distress: Array  # bool (3,)


class Rollout(NamedTuple):
    """Each is (rollout, worlds, slots) unless it says otherwise."""

    observation: Array  # with a last axis of FEATURES
    alive: Array
    choice: Choice
    reward: Array
    died: Array
    next_value: Array  # of what the agent saw after the tick, before any reset
    timed_out: Array  # (rollout, worlds)
    outcome: Outcome  # (rollout, worlds), which counts where `timed_out`


Actor = Callable[[Network, Array, Array, Array], Choice]


def act(network: Network, observations: Array, alive: Array, luck: Array) -> Choice:
    """Choices (worlds, slots). Most slots are dead, so the network sees only the living, in chunks."""
    rows, draws, slots = observations.reshape(-1, FEATURES), luck.ravel(), alive.size
    living = jnp.flatnonzero(alive, size=slots + -slots % CHUNK, fill_value=slots).reshape(-1, CHUNK)

    def choose(chunk: Array, choices: Array) -> Array:
        index = living[chunk]
        log_probabilities, value = forward(network, rows.at[index].get(mode="clip"))
        action = sample(log_probabilities, draws.at[index].get(mode="clip"))
        choice = jnp.stack([action, chosen(log_probabilities, action), value], 1)
        return choices.at[index].set(choice, mode="drop")

    choices = jax.lax.fori_loop(0, -(-alive.sum() // CHUNK), choose, jnp.zeros((slots, 3), jnp.float32))
    action, log_probability, value = choices.T.reshape(3, *alive.shape)
    return Choice(action.astype(jnp.int32), log_probability, value)


def outcome(states: State) -> Outcome:
    return Outcome(states.deliveries, states.agents.alive.sum(-1), states.field_on, states.distress)


def fresh(world: World, gate: Gate, key: Array, count: int) -> State:
    return jax.vmap(partial(reset, world, gate))(jax.random.split(key, count))


def staggered(settings: Settings, gate: Gate, key: Array) -> State:
    """Worlds spread evenly over an episode, so that every rollout has some on each side of the gate.

    They get there by random play, as an untrained policy would, and so every episode is a whole one.
    """
    world_key, action_key = jax.random.split(key)
    starts = jnp.arange(settings.worlds) * settings.ticks // settings.worlds

    def wander(states: State, key: Array) -> tuple[State, None]:
        actions = jax.random.randint(key, states.agents.alive.shape, 0, ACTIONS)
        moved, _ = jax.vmap(partial(step, settings, gate))(states, actions)
        return _where(states.tick < starts, moved, states), None

    states = fresh(settings, gate, world_key, settings.worlds)
    return jax.lax.scan(wander, states, jax.random.split(action_key, settings.ticks))[0]


def collect(
    settings: Settings, gate: Gate, network: Network, states: State, key: Array, actor: Actor = act
) -> tuple[State, Rollout]:
    look = jax.vmap(partial(observe, settings))
    shape = (settings.worlds, settings.slots)

    def value_of(states: State, alive: Array) -> Array:
        return actor(network, look(states), alive, jnp.zeros(shape, jnp.float32)).value

    def restart(states: State, timed_out: Array, key: Array) -> tuple[State, Array]:
        last_value = value_of(states, states.agents.alive & timed_out[:, None])
        return _where(timed_out, fresh(settings, gate, key, settings.worlds), states), last_value

    def carry_on(states: State, timed_out: Array, key: Array) -> tuple[State, Array]:
        return states, jnp.zeros(shape, jnp.float32)

    def tick(states: State, chance: tuple[Array, Array]) -> tuple[State, Rollout]:
        luck, key = chance
        observations, alive = look(states), states.agents.alive
        choice = actor(network, observations, alive, luck)
        ended, events = jax.vmap(partial(step, settings, gate))(states, choice.action)
        timed_out = ended.tick == settings.ticks
        states, last_value = jax.lax.cond(timed_out.any(), restart, carry_on, ended, timed_out, key)
        return states, Rollout(observations, alive, choice, *events, last_value, timed_out, outcome(ended))

    luck_key, reset_key = jax.random.split(key)
    luck = jax.random.uniform(luck_key, (settings.rollout, *shape), jnp.float32)
    states, rollout = jax.lax.scan(tick, states, (luck, jax.random.split(reset_key, settings.rollout)))
    following = jnp.concatenate([rollout.choice.value[1:], value_of(states, states.agents.alive)[None]])
    next_value = jnp.where(rollout.timed_out[..., None], rollout.next_value, following)
    return states, rollout._replace(next_value=next_value)


def _where(which: Array, these: State, others: State) -> State:
    mixed: State = jax.tree.map(partial(jax.vmap(jnp.where), which), these, others)
    return mixed
