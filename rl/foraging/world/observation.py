"""What an agent sees. It has the same size in every mode: a field that is off reads as zeros."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ...runtime import pick
from ..settings import CHANNELS, World
from .rules import MOVES, State, distance

HOME = slice(0, 2)  # down and right to the centre, scaled so that the longer is 1
HOME_IF_CARRYING = slice(2, 4)  # without this product, 10M steps seldom teach an agent to carry food home
DISTANCE = 4  # to the centre, in halves of the grid
ENERGY = 5  # as a share of the cap
CARRYING = 6  # 1 or -1
SENSES_FOOD = 7  # only the empty-handed do
FOOD = slice(8, 10)  # down and right to the nearest source in range, in sensing radii
FIELD = slice(10, 10 + len(MOVES) * len(CHANNELS))  # each channel, in the cell to which each action leads
FEATURES = FIELD.stop


def observe(world: World, state: State) -> Array:
    """What each slot of one world sees, as float32 (slots, FEATURES)."""
    states = jax.tree.map(lambda leaf: leaf[None], state)
    return observer(world, states)(jnp.arange(world.slots))


def observer(world: World, states: State) -> Callable[[Array], Array]:
    """For many worlds, a function from slots, numbered through all of them, to what their agents see.

    Reading the field is the costly part, so it is left until the caller has picked the living.
    """
    own = jax.vmap(partial(_own, world), out_axes=1)(states).reshape(FIELD.start, -1)
    cells, moves = states.field.reshape(-1, len(CHANNELS)), np.array(MOVES)

    def see(slots: Array) -> Array:
        worlds = jax.lax.div(slots, world.slots)[:, None]
        rows = jnp.clip(pick(states.agents.row.ravel(), slots)[:, None] + moves[:, 0], 0, world.size - 1)
        columns = jnp.clip(
            pick(states.agents.column.ravel(), slots)[:, None] + moves[:, 1], 0, world.size - 1
        )
        cross = pick(cells, (worlds * world.size + rows) * world.size + columns).reshape(len(slots), -1)
        return jnp.concatenate([pick(own.T, slots), jnp.where(pick(states.field_on, worlds), cross, 0)], 1)

    return see


def _own(world: World, state: State) -> Array:
    """The features that do not read the field, as float32 (FIELD.start, slots)."""
    agents, food = state.agents, state.food
    to_food = food.row[:, None] - agents.row, food.column[:, None] - agents.column  # (sources, slots)
    sources = jnp.arange(world.sources)[:, None]
    closeness = distance(*to_food) * world.sources + sources  # of two as near, the first counts
    senses = (closeness.min(0) < (world.sense_radius + 1) * world.sources) & ~agents.carrying
    nearest = (closeness == closeness.min(0)) & senses
    to_home = world.centre - agents.row, world.centre - agents.column
    home = [offset / jnp.maximum(distance(*to_home), 1) for offset in to_home]
    own = [
        *home,
        *(agents.carrying * direction for direction in home),
        distance(*to_home) / world.centre,
        agents.energy / world.max_energy,
        2 * agents.carrying - 1,
        senses,
        *((nearest * offset).sum(0) / max(world.sense_radius, 1) for offset in to_food),
    ]
    return jnp.stack(own, dtype=jnp.float32)
