"""When the field is on, by a built-in mode or by a user's own gate. The modes differ in nothing else."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from types import ModuleType
from typing import NamedTuple

import cloudpickle
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.tree_util import Partial
from jax.typing import ArrayLike

from ..settings import Schedule, World, schedule
from .rules import Agents, State, fresh


class BadAnswer(Exception):
    """A gate ran, but gave something that training cannot use."""


@dataclass(frozen=True)
class View:
    """What a gate sees of one world, before the agents act. Only what the gate reads is computed."""

    settings: World
    tick: Array  # int32 (), from 0 in each episode
    progress: Array  # float32 (), the share of the run's updates that came before this one
    is_open: Array  # bool (), the gate's last answer; false at tick 0
    population: Array  # int32 ()
    mean_energy: Array  # float32 (), of the living; 0 if there are none
    gini: Array  # float32 (), of the living's deliveries
    deliveries: Array  # int32 (), in this episode
    distress: Array  # bool (3,), the paper's conditions as they were at `gate_tick`; false before


Rule = Callable[[View], ArrayLike]


class Gate(NamedTuple):
    """A rule, and how far training has got. A `Partial`'s arguments are data, so the built-in modes all
    share one compiled program."""

    rule: Partial
    progress: ArrayLike = np.float32(0)


def scheduled(tick: ArrayLike, progress: ArrayLike, needs_distress: ArrayLike, view: View) -> ArrayLike:
    """The rule of every built-in mode."""
    due = (view.tick >= tick) & (view.progress >= progress)
    return due & (view.distress.any() | jnp.logical_not(needs_distress))


def following(opening: Schedule) -> Gate:
    tick, progress, needs_distress = opening
    return Gate(Partial(scheduled, np.int32(tick), np.float32(progress), np.bool_(needs_distress)))


def at_tick(tick: int) -> Gate:
    return following(Schedule(tick))


def for_mode(world: World, mode: str) -> Gate:
    return following(schedule(world, mode))


def consult(world: World, gate: Gate, states: State) -> State:
    """Many worlds, each with its field on or off as the gate says for the coming tick."""
    due = states.tick == world.gate_tick

    def measure() -> Array:
        return jnp.where(due[:, None], jax.vmap(partial(distress, world))(states.agents), states.distress)

    states = states._replace(distress=jax.lax.cond(due.any(), measure, lambda: states.distress))
    return states._replace(field_on=jax.vmap(partial(answer, world, gate))(states))


def answer(world: World, gate: Gate, state: State) -> Array:
    agents = state.agents
    population = agents.alive.sum()
    view = View(
        settings=world,
        tick=state.tick,
        progress=jnp.asarray(gate.progress),
        is_open=state.field_on,
        population=population,
        mean_energy=jnp.where(agents.alive, agents.energy, 0).sum() / jnp.maximum(population, 1),
        gini=gini(agents.deliveries, agents.alive),
        deliveries=state.deliveries,
        distress=state.distress,
    )
    given = gate.rule(view)
    numeric = isinstance(given, Array | np.ndarray | np.generic | int | float)
    if (found := jax.typeof(given).str_short() if numeric else type(given).__name__).lstrip("~") != "bool[]":
        raise BadAnswer(
            f"it returned {found}. It must return one true or false value, as `view.tick > 99` is"
        )
    return jnp.asarray(given)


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
    """The Gini coefficient Σᵢⱼ |xᵢ - xⱼ| / (2 n Σ x) over the living, or 0 if none has delivered."""
    gaps = jnp.where(alive[:, None] & alive, jnp.abs(counts[:, None] - counts), 0).sum()
    return gaps / jnp.maximum(2 * alive.sum() * jnp.where(alive, counts, 0).sum(), 1)


def pack(rule: Rule, helpers: Iterable[ModuleType]) -> bytes:
    """The rule with the user's modules that it imports, so that a worker needs none of their files."""
    helpers = list(helpers)
    for module in helpers:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(rule))
    finally:
        for module in helpers:
            cloudpickle.unregister_pickle_by_value(module)


@cache  # JAX compiles again for each new function
def unpack(packed: bytes) -> Gate:
    return _as_gate(cloudpickle.loads(packed))


def _as_gate(rule: Rule) -> Gate:
    return Gate(Partial(lambda view: rule(view)))  # the rule itself may not be hashable


def reads_progress(world: World, rule: Rule) -> bool:
    """Whether a gate reads `progress`. This traces it, and so raises whatever it would raise in training."""
    gate, states = _as_gate(rule), jax.eval_shape(lambda: fresh(world, jax.random.key(0), 2))

    def ask(progress: jax.Array, states: State) -> State:
        return consult(world, gate._replace(progress=progress), states)

    # Each `partial` is a new function to JAX, which would otherwise remember the first trace.
    first, second = (jax.make_jaxpr(partial(ask))(np.float32(0), states) for _ in range(2))
    if str(first) != str(second) or not all(map(np.array_equal, first.consts, second.consts)):
        raise BadAnswer("it gave two different rules. It must keep no state, and draw no random numbers")
    progress = first.jaxpr.invars[0]
    return any(used is progress for step in first.eqns for used in step.invars)
