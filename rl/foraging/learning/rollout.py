"""Playing many worlds at once, with a new episode wherever one ends."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from ...runtime import pick
from ..settings import Settings, World
from ..world.gates import Gate, consult
from ..world.observation import FEATURES, observe, observer
from ..world.rules import State, fresh, rank, step_all
from .network import Network, chosen, forward, sample

CHUNK = 64


class Choice(NamedTuple):
    action: Array  # int32
    log_probability: Array  # float32
    value: Array  # float32


class Ending(NamedTuple):
    """How an episode ended."""

    deliveries: Array  # int32
    population: Array  # int32
    gate_open: Array  # bool
    distress: Array  # bool (3,)


class Rollout(NamedTuple):
    """What happened in a rollout. Each field is (rollout, worlds, slots) unless it says otherwise."""

    row: Array  # of a living agent's observation, in the table of them
    alive: Array
    choice: Choice
    reward: Array
    died: Array
    next_value: Array  # of what the agent saw after the tick, before any reset
    timed_out: Array  # (rollout, worlds)
    outcome: Ending  # (rollout, worlds), which counts where `timed_out`


class Observations(NamedTuple):
    """The observations of the living, in the order in which they were made."""

    observations: Array  # float32 (room, FEATURES)
    filled: Array  # int32 ()

    @classmethod
    def with_room(cls, rows: int) -> "Observations":
        return cls(jnp.zeros((rows + CHUNK, FEATURES), jnp.float32), jnp.zeros((), jnp.int32))


def act(
    world: World, network: Network, states: State, luck: Array, table: Observations
) -> tuple[Choice, Array, Observations]:
    """Choices (worlds, slots), and the rows that their observations take in the table.

    Most slots are dead, so only the living look and choose, a chunk at a time.
    """
    alive, see = states.agents.alive, observer(world, states)
    counts, slots = alive.sum(1), alive.size
    place = (jnp.cumsum(counts) - counts)[:, None] + rank(alive)
    queue = jnp.full(slots + -slots % CHUNK, slots).at[jnp.where(alive, place, slots + CHUNK).ravel()]
    living = queue.set(jnp.arange(slots), mode="drop", wrap_negative_indices=False).reshape(-1, CHUNK)

    def choose(chunk: Array, so_far: tuple[Array, Array]) -> tuple[Array, Array]:
        choices, observations = so_far
        index = living[chunk]
        seen = see(index)
        log_probabilities, value = forward(network, seen)
        action = sample(log_probabilities, pick(luck.ravel(), index))
        choice = jnp.stack([action, chosen(log_probabilities, action), value], 1)
        return (
            choices.at[index].set(choice, mode="drop", wrap_negative_indices=False),
            jax.lax.dynamic_update_slice_in_dim(observations, seen, table.filled + chunk * CHUNK, 0),
        )

    blank = jnp.zeros((slots, 3), jnp.float32), table.observations
    choices, observations = jax.lax.fori_loop(0, -(-counts.sum() // CHUNK), choose, blank)
    action, log_probability, value = choices.T.reshape(3, *alive.shape)
    choice = Choice(action.astype(jnp.int32), log_probability, value)
    return choice, table.filled + place, Observations(observations, table.filled + counts.sum())


def outcome(states: State) -> Ending:
    return Ending(states.deliveries, states.agents.alive.sum(-1), states.field_on, states.distress)


class Chance(NamedTuple):
    """All the randomness of a rollout."""

    luck: Array  # float32 (rollout, worlds, slots)
    spares: State  # as many new episodes as a rollout can start


def draw(settings: Settings, key: Array) -> Chance:
    luck_key, world_key = jax.random.split(key)
    luck = jax.random.uniform(luck_key, (settings.rollout, settings.worlds, settings.slots), jnp.float32)
    return Chance(luck, fresh(settings, world_key, settings.worlds * -(-settings.rollout // settings.ticks)))


def collect(
    settings: Settings, gate: Gate, network: Network, states: State, chance: Chance
) -> tuple[State, Array, Rollout]:
    """The worlds after a rollout, the table of observations, and all else that happened."""

    def restart(now: tuple[State, Array, Array]) -> tuple[State, Array, Array]:
        """Value the first world that has timed out, and put a spare in its place."""
        states, last_value, used = now
        which = jnp.argmax(states.tick == settings.ticks)
        value = forward(network, observe(settings, jax.tree.map(lambda leaf: leaf[which], states)))[1]
        states = jax.tree.map(lambda leaf, spare: leaf.at[which].set(spare[used]), states, chance.spares)
        return states, last_value.at[which].set(value), used + 1

    def tick(
        now: tuple[State, Observations, Array], luck: Array
    ) -> tuple[tuple[State, Observations, Array], Rollout]:
        states, table, used = now
        states = consult(settings, gate, states)
        choice, row, table = act(settings, network, states, luck, table)
        ended, events = step_all(settings, states, choice.action)
        after, last_value, used = jax.lax.while_loop(
            lambda now: (now[0].tick == settings.ticks).any(), restart, (ended, jnp.zeros_like(luck), used)
        )
        timed_out = ended.tick == settings.ticks
        played = Rollout(row, states.agents.alive, choice, *events, last_value, timed_out, outcome(ended))
        return (after, table, used), played

    begin = states, Observations.with_room(settings.steps_per_update), jnp.zeros((), jnp.int32)
    (states, table, _), rollout = jax.lax.scan(tick, begin, chance.luck)
    see = observer(settings, consult(settings, gate, states))
    last = forward(network, see(jnp.arange(states.agents.alive.size)))[1]
    following = jnp.concatenate([rollout.choice.value[1:], last.reshape(1, *states.agents.alive.shape)])
    next_value = jnp.where(rollout.timed_out[..., None], rollout.next_value, following)
    return states, table.observations, rollout._replace(next_value=next_value)
