"""A scripted forager, as a yardstick for learning and a positive control for the field.

Like the network, it sees one observation and remembers nothing. With the field off it has no trail to follow.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array

from ..settings import CHANNELS, World
from ..world.observation import CARRYING, DISTANCE, FIELD, FOOD, HOME, SENSES_FOOD
from ..world.rules import MOVES
from .network import sample

FAINTEST_TRAIL = 0.05
LOYALTY = 0.9  # the chance of following a trail; the rest frees it from one that leads nowhere


def forage(world: World, observations: Array, luck: Array) -> Array:
    """Carry food home; else go to food in range; else follow a trail outward; else go out and wander."""
    moves = np.array(MOVES, np.float32)
    walks = moves.any(1)
    homeward, foodward = observations[..., HOME] @ moves.T, observations[..., FOOD] @ moves.T
    outward = walks & (homeward <= 0)
    distance = jnp.round(observations[..., DISTANCE, None] * world.centre)
    search = _evenly(jnp.where(distance < world.food_distance, outward, walks))

    cross = observations[..., FIELD].reshape(*luck.shape, len(MOVES), len(CHANNELS))
    trail = jnp.where(outward, cross[..., CHANNELS.index("recruitment")], 0)
    scent = trail.max(-1, keepdims=True) > FAINTEST_TRAIL
    odds = jnp.where(scent, LOYALTY * _best(trail) + (1 - LOYALTY) * search, search)
    odds = jnp.where(observations[..., SENSES_FOOD, None] > 0, _best(foodward), odds)
    odds = jnp.where(observations[..., CARRYING, None] > 0, _best(homeward), odds)
    return sample(jnp.log(jnp.moveaxis(odds, -1, 0)), luck)


def _best(scores: Array) -> Array:
    return _evenly(scores == scores.max(-1, keepdims=True))


def _evenly(allowed: Array) -> Array:
    return allowed / allowed.sum(-1, keepdims=True)
