"""One world at one tick. Slots hold agents; what a dead slot holds has no meaning."""

from typing import NamedTuple

from jax import Array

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
