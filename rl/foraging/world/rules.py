"""The state of one world, and the rules that take it from tick to tick.

Chance enters at `reset` alone, so one key gives every mode the same food.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from ..settings import CHANNELS, CONDITIONS, World

MOVES = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))  # stay, up, down, left, right


class Agents(NamedTuple):
    alive: Array  # bool (slots,)
    row: Array  # int32 (slots,)
    column: Array  # int32 (slots,)
    energy: Array  # int32 (slots,)
    carrying: Array  # bool (slots,)
    deliveries: Array  # int32 (slots,), since this agent's birth


class Food(NamedTuple):
    row: Array  # int32 (sources,)
    column: Array  # int32 (sources,)
    stock: Array  # int32 (sources,)
    emptied: Array  # int32 (sources,), how many times
    sites: Array  # int32 (sources, SITES), the cells where each source will stand, in order


class State(NamedTuple):
    tick: Array  # int32 ()
    agents: Agents
    food: Food
    field: Array  # float32 (size, size, 4)
    field_on: Array  # bool ()
    distress: Array  # bool (3,), the gate's conditions as they were at its tick; false before
    deliveries: Array  # int32 (), of all agents, living and dead


class Events(NamedTuple):
    """What a tick did to the agents who acted in it."""

    reward: Array  # float32 (slots,)
    died: Array  # bool (slots,); the slot may already hold a newborn


SITES = 64  # a source that is emptied more often than this starts its list again


def reset(world: World, key: Array) -> State:
    agent_key, food_key = jax.random.split(key)
    row, column = world.centre + jax.random.randint(
        agent_key, (2, world.slots), -world.nest_radius, world.nest_radius + 1, jnp.int32
    )
    agents = Agents(
        alive=jnp.arange(world.slots) < world.start_population,
        row=row,
        column=column,
        energy=jnp.full(world.slots, world.start_energy, jnp.int32),
        carrying=jnp.zeros(world.slots, bool),
        deliveries=jnp.zeros(world.slots, jnp.int32),
    )
    return State(
        tick=jnp.zeros((), jnp.int32),
        agents=agents,
        food=_scatter_food(world, food_key),
        field=jnp.zeros((world.size, world.size, len(CHANNELS)), jnp.float32),
        field_on=jnp.zeros((), bool),
        distress=jnp.zeros(len(CONDITIONS), bool),
        deliveries=jnp.zeros((), jnp.int32),
    )


def fresh(world: World, key: Array, count: int) -> State:
    """Many new worlds, each at the start of an episode."""
    return jax.vmap(partial(reset, world))(jax.random.split(key, count))


def step_all(world: World, states: State, actions: Array) -> tuple[State, Events]:
    """One tick of many worlds. The fields are skipped while all of them are off and empty."""
    in_use = jax.lax.cond(states.field_on.any(), lambda: True, lambda: states.field.max() > 0)
    return jax.vmap(partial(step, world, field_in_use=in_use))(states, actions)


def step(world: World, state: State, actions: Array, field_in_use: ArrayLike = True) -> tuple[State, Events]:
    """One tick: move, pick up, deliver, die, write the field, and give birth."""
    agents = _move(world, state.agents, actions)
    food, picked = _pick_up(world, state.food, agents)
    home = agents.alive & in_nest(world, agents)
    delivered = home & agents.carrying
    energy = jnp.minimum(agents.energy - world.drain + world.delivery_energy * delivered, world.max_energy)
    died = agents.alive & (energy <= 0)
    agents = agents._replace(
        alive=agents.alive & ~died,
        energy=jnp.maximum(energy, 0),
        carrying=(agents.carrying | picked) & ~delivered,
        deliveries=agents.deliveries + delivered,
    )
    write = partial(_write, world, agents=agents, picked=picked, on=state.field_on)
    field = jax.lax.cond(field_in_use, write, lambda field: field, state.field)
    agents = _give_birth(world, agents, home & ~in_nest(world, state.agents))

    reward = (world.pickup_reward * picked + world.delivery_reward * delivered).astype(jnp.float32)
    deliveries = state.deliveries + delivered.sum(dtype=jnp.int32)
    after = state._replace(tick=state.tick + 1, agents=agents, food=food, field=field, deliveries=deliveries)
    return after, Events(reward, died)


def in_nest(world: World, agents: Agents) -> Array:
    return distance(agents.row - world.centre, agents.column - world.centre) <= world.nest_radius


def distance(down: Array, right: Array) -> Array:
    return jnp.maximum(jnp.abs(down), jnp.abs(right))


def _scatter_food(world: World, key: Array) -> Food:
    far = np.flatnonzero(
        np.abs(np.indices((world.size, world.size)) - world.centre).max(0) >= world.food_distance
    )
    # Each site is a hop from the last that is never a whole turn, so an emptied source does move.
    first = np.arange(SITES) == 0
    hops = jax.random.randint(key, (world.sources, SITES), np.where(first, 0, 1), len(far))
    sites = jnp.asarray(far, jnp.int32)[hops.cumsum(1) % len(far)]
    row, column = jnp.divmod(sites[:, 0], world.size)
    stock = jnp.full(world.sources, world.stock, jnp.int32)
    return Food(row, column, stock, jnp.zeros_like(stock), sites)


def _move(world: World, agents: Agents, actions: Array) -> Agents:
    down, right = (jnp.asarray(axis, jnp.int32)[actions] for axis in zip(*MOVES, strict=True))
    return agents._replace(
        row=jnp.clip(agents.row + down, 0, world.size - 1),
        column=jnp.clip(agents.column + right, 0, world.size - 1),
    )


def _pick_up(world: World, food: Food, agents: Agents) -> tuple[Food, Array]:
    """An empty-handed agent draws on the first source in reach. Low slots get the last of a stock."""
    near = distance(food.row[:, None] - agents.row, food.column[:, None] - agents.column)
    reaches = (near <= world.pickup_radius) & agents.alive & ~agents.carrying  # (sources, slots)
    sources = jnp.arange(world.sources)[:, None]
    asks = sources == jnp.where(reaches, sources, world.sources).min(0)
    gets = asks & (rank(asks) < food.stock[:, None])
    stock = food.stock - gets.sum(1, dtype=jnp.int32)
    emptied = food.emptied + (stock == 0)
    row, column = jnp.divmod(food.sites[jnp.arange(world.sources), emptied % SITES], world.size)
    row, column = jnp.where(stock == 0, row, food.row), jnp.where(stock == 0, column, food.column)
    return Food(row, column, jnp.where(stock == 0, world.stock, stock), emptied, food.sites), gets.any(0)


def _give_birth(world: World, agents: Agents, entered: Array) -> Agents:
    """The k-th parent's child takes the k-th free slot. With none free, a parent keeps its energy."""
    fertile = entered & agents.alive & (agents.energy > world.birth_threshold)
    free = ~agents.alive
    fertile_rank, free_rank = rank(fertile), rank(free)
    parent, born = fertile & (fertile_rank < free.sum()), free & (free_rank < fertile.sum())
    parents = jnp.zeros_like(fertile_rank).at[jnp.where(fertile, fertile_rank, world.slots)]
    mother = parents.set(jnp.arange(world.slots), mode="drop")[free_rank]
    return Agents(
        alive=agents.alive | born,
        row=jnp.where(born, agents.row[mother], agents.row),
        column=jnp.where(born, agents.column[mother], agents.column),
        energy=jnp.where(born, world.child_energy, agents.energy - world.child_energy * parent),
        carrying=agents.carrying & ~born,
        deliveries=jnp.where(born, 0, agents.deliveries),
    )


def _write(world: World, field: Array, agents: Agents, picked: Array, on: Array) -> Array:
    """Diffuse to the four neighbours or off the grid, decay, add this tick's deposits, and cap at 1."""
    deposit, diffusion, decay = (
        np.array(x, np.float32) for x in (world.deposit, world.diffusion, world.decay)
    )
    # Cells and channels lie on one axis here, because four channels are too few to vectorise.
    stay, spread = (np.tile((1 - decay) * share, world.size**2) for share in (1 - diffusion, diffusion / 4))
    cell, row = len(CHANNELS), len(CHANNELS) * world.size
    margin, column = jnp.zeros(row, jnp.float32), np.arange(field.size) % row // cell
    edged = jax.lax.optimization_barrier(jnp.concatenate([margin, field.ravel(), margin]))  # made once
    here, up, down, left, right = (
        edged[row + shift :][: field.size] for shift in (0, -row, row, -cell, cell)
    )
    around = up + down + left * (column > 0) + right * (column < world.size - 1)
    cells = (stay * here + spread * around).reshape(-1, cell)

    # Bit n says that the agent writes channel n. XLA is slow to stack flags along the last axis.
    writes = agents.carrying + 2 + 4 * picked + 8 * (agents.energy < world.distress_energy)
    writes = jax.lax.optimization_barrier(jnp.where(agents.alive & on, writes, 0))
    deposits = jnp.where(writes[:, None] & 2 ** np.arange(cell), deposit, 0)
    cells = cells.at[agents.row * world.size + agents.column].add(deposits, wrap_negative_indices=False)
    return jnp.minimum(cells, 1).reshape(field.shape)


def rank(flags: Array) -> Array:
    """How many earlier flags are set, along the last axis. On a CPU, a product is quicker than `cumsum`."""
    earlier = np.triu(np.ones((flags.shape[-1],) * 2, np.float32), 1)
    return (flags.astype(jnp.float32) @ earlier).astype(jnp.int32)
