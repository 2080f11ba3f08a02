"""What an agent sees. It has the same size in every mode: a field that is off reads as zeros."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from .settings import CHANNELS, World
from .state import MOVES, State
from .world import distance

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
    """float32 (slots, FEATURES)"""
    agents, food = state.agents, state.food
    to_food = food.row[:, None] - agents.row, food.column[:, None] - agents.column  # (sources, slots)
    senses = (distance(*to_food).min(0) <= world.sense_radius) & ~agents.carrying
    nearest = (jnp.arange(world.sources)[:, None] == distance(*to_food).argmin(0)) & senses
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
    moves = np.array(MOVES)
    rows = jnp.clip(agents.row[:, None] + moves[:, 0], 0, world.size - 1)
    columns = jnp.clip(agents.column[:, None] + moves[:, 1], 0, world.size - 1)
    cross = jnp.where(state.field_on, state.field[rows, columns], 0).reshape(world.slots, -1)
    return jnp.concatenate([jnp.stack(own, 1, dtype=jnp.float32), cross], 1)
