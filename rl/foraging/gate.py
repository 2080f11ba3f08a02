"""When the field is on. The modes differ in this and in nothing else."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from .settings import World
from .state import Agents

CONDITIONS = ("decline", "energy_crisis", "inequality")
NEVER = -1


class Gate(NamedTuple):
    """Data and not code, so that every mode and timing shares one compiled program."""

    tick: ArrayLike  # int32 (), when it may open
    needs_distress: ArrayLike  # bool ()

    def opens(self, tick: Array, distress: Array) -> Array:
        return (tick == self.tick) & (distress.any() | jnp.logical_not(self.needs_distress))


def at_tick(tick: int) -> Gate:
    return Gate(np.int32(tick), np.False_)


def for_mode(world: World, mode: str) -> Gate:
    return {
        "ALWAYS_OFF": at_tick(NEVER),
        "ALWAYS_ON": at_tick(0),
        "ADAPTIVE": Gate(np.int32(world.gate_tick), np.True_),
    }[mode]


def distress(world: World, agents: Agents) -> Array:
    """Which of the three `CONDITIONS` hold."""
    population = agents.alive.sum()
    energy = jnp.where(agents.alive, agents.energy, 0).sum()
    return jnp.stack(
        [
            population < world.start_population,
            energy < world.gate_energy * world.start_energy * population,
            gini(agents.deliveries, agents.alive) > world.gate_gini,
        ]
    )


def gini(counts: Array, alive: Array) -> Array:
    """Σᵢⱼ |xᵢ - xⱼ| / (2 n Σ x) over the living; 0 when none of them has delivered."""
    gaps = jnp.where(alive[:, None] & alive, jnp.abs(counts[:, None] - counts), 0).sum()
    return gaps / jnp.maximum(2 * alive.sum() * jnp.where(alive, counts, 0).sum(), 1)
