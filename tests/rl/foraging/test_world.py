from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from deliberation.rl.foraging.settings import NEVER, World
from deliberation.rl.foraging.world import observation as seen
from deliberation.rl.foraging.world.gates import at_tick, consult, distress, for_mode, gini
from deliberation.rl.foraging.world.observation import observe
from deliberation.rl.foraging.world.rules import reset, step, step_all

WORLD = World(sources=2, stock=10, food_distance=6, delivery_energy=95)
ON, OFF, ADAPTIVE = at_tick(0), at_tick(NEVER), for_mode(WORLD, "ADAPTIVE")
STAY, UP, DOWN, LEFT, RIGHT = range(5)
look = jax.jit(partial(observe, WORLD))


def gated(gate, state):
    return jax.tree.map(
        lambda leaf: leaf[0], consult(WORLD, gate, jax.tree.map(lambda leaf: leaf[None], state))
    )


@jax.jit
def begin(gate, key):
    return gated(gate, reset(WORLD, key))


@jax.jit
def advance(gate, state, actions):
    state, events = step(WORLD, state, actions)
    return gated(gate, state), events


def scene(*agents, gate=ON, **changes):
    """Food at (2, 2) and (17, 17). Agents are in the nest with 200 energy unless told otherwise."""
    state = jax.tree.map(np.array, begin(gate, jax.random.key(0)))
    state.food.row[:] = state.food.column[:] = (2, 17)
    state.agents.alive[:] = False
    for slot, agent in enumerate(agents):
        for name, value in ({"alive": True, "row": 10, "column": 10} | agent).items():
            getattr(state.agents, name)[slot] = value
    return state._replace(**changes)


def tick(state, *actions, gate=ON):
    return jax.device_get(advance(gate, state, np.array([*actions] + [STAY] * (32 - len(actions)), np.int32)))


@jax.jit
def episode(gate, seed):
    """Every tick of an episode in which agents head home with food, and otherwise move at random."""

    def play(state, random):
        view = observe(WORLD, state)
        down, right = view[:, seen.HOME].T
        home = jnp.where(abs(down) >= abs(right), jnp.where(down > 0, DOWN, UP), LEFT + (right > 0))
        state, events = advance(gate, state, jnp.where(state.agents.carrying, home, random))
        return state, (state, events, view)

    world_key, action_key = jax.random.split(jax.random.key(seed))
    return jax.lax.scan(play, begin(gate, world_key), jax.random.randint(action_key, (500, 32), 1, 5))[1]


def test_agents_move_at_once_and_walls_stop_them():
    state, _ = tick(scene({}, {}, {}, {}, {}, {"row": 0}, {"column": 19}), *range(5), UP, RIGHT)
    assert state.agents.row[:7].tolist() == [10, 9, 11, 10, 10, 0, 10]
    assert state.agents.column[:7].tolist() == [10, 10, 10, 9, 11, 10, 19]
    assert state.agents.energy[:7].tolist() == [199] * 7


def test_food_is_picked_up_within_one_cell_by_the_living_and_empty_handed():
    near = {"row": 3, "column": 3}
    state, events = tick(
        scene(near, {"row": 4, "column": 2}, near | {"carrying": True}, near | {"alive": False})
    )
    assert events.reward[:4].tolist() == pytest.approx([0.1, 0, 0, 0])
    assert state.food.stock.tolist() == [9, 10]


def test_the_last_of_a_stock_goes_to_one_agent_and_the_source_moves():
    before = scene(*[{"row": 2, "column": 2}] * 3)
    before.food.stock[0] = 1
    state, _ = tick(before)
    assert state.agents.carrying[:3].tolist() == [True, False, False]
    assert state.food.stock.tolist() == [10, 10]
    assert (state.food.row * 20 + state.food.column).tolist() == [before.food.sites[0, 1], 17 * 20 + 17]


def test_an_agent_between_two_sources_takes_from_one():
    before = scene({"row": 2, "column": 3})
    before.food.row[1], before.food.column[1] = 2, 4
    assert tick(before)[0].food.stock.tolist() == [9, 10]


def test_food_stands_far_from_the_nest_and_never_reappears_in_place():
    sites = np.concatenate([begin(ON, jax.random.key(seed)).food.sites for seed in range(20)])
    assert np.abs(np.array(np.divmod(sites, 20)) - 10).max(0).min() == 6
    assert np.diff(sites).all()


def test_a_delivery_pays_its_agent_and_energy_is_capped():
    carrier = {"carrying": True, "energy": 50}
    state, events = tick(
        scene(carrier | {"row": 7}, carrier | {"row": 6}, carrier | {"energy": 290}), DOWN, DOWN
    )
    assert events.reward[:3].tolist() == pytest.approx([0.9, 0, 0.9])
    assert state.agents.energy[:3].tolist() == [144, 49, 300]
    assert state.agents.deliveries[:3].tolist() == [1, 0, 1]
    assert state.deliveries == 2


def test_an_agent_dies_at_zero_and_its_deliveries_still_count():
    state, events = tick(scene({"energy": 1, "deliveries": 4}, {"energy": 2}, deliveries=np.int32(4)))
    assert events.died[:2].tolist() == [True, False]
    assert state.agents.alive.sum() == 1
    assert state.deliveries == 4


@pytest.mark.parametrize(("row", "energy", "born"), [(7, 222, True), (7, 221, False), (8, 290, False)])
def test_a_birth_needs_entering_the_nest_with_more_than_the_threshold(row, energy, born):
    state, _ = tick(scene({"row": row, "energy": energy}), DOWN)
    assert state.agents.alive.sum() == 1 + born
    assert state.agents.energy[0] == energy - 1 - 80 * born


def test_a_newborn_inherits_nothing_from_the_slot_that_it_takes():
    dying = {"row": 0, "energy": 1, "carrying": True, "deliveries": 7}
    state, events = tick(scene(dying, {"row": 7, "column": 9, "energy": 250}), STAY, DOWN)
    assert events.died[0]
    assert [column[0] for column in state.agents] == [True, 8, 9, 80, False, 0]


def test_a_parent_with_no_free_slot_keeps_its_energy():
    state, _ = tick(scene(*[{"row": 7, "energy": 250}] * 2, *[{}] * 29), DOWN, DOWN)
    assert state.agents.alive.all()
    assert state.agents.energy[[0, 1, 31]].tolist() == [169, 249, 80]


def test_each_channel_has_its_own_writers():
    agents = [{"carrying": True, "row": 5}, {"row": 6}, {"row": 3, "column": 3}, {"row": 15, "energy": 9}]
    field = tick(scene(*agents, {"row": 16, "carrying": True, "alive": False}))[0].field
    written = [np.argwhere(field[..., channel]).tolist() for channel in range(4)]
    assert written == [[[3, 3], [5, 10]], [[3, 3], [5, 10], [6, 10], [15, 10]], [[3, 3]], [[15, 10]]]


def test_the_field_spreads_and_decays_by_channel_and_does_not_wrap():
    before = scene()
    before.field[5, 19] = 1
    kept, spread = 1 - np.array(WORLD.decay), np.array(WORLD.diffusion)
    expected = np.zeros((20, 20, 4))
    expected[5, 19] = kept * (1 - spread)
    expected[[4, 6, 5], [19, 19, 18]] = kept * spread / 4
    np.testing.assert_allclose(tick(before)[0].field, expected, rtol=1e-6)


def test_worlds_stepped_together_skip_their_fields_only_when_nothing_would_change():
    empty, lit, fading = scene({}, gate=OFF), scene({}), scene({}, gate=OFF)
    fading.field[5, 19] = 1  # as after a gate has closed again
    together, actions = jax.jit(partial(step_all, WORLD)), np.zeros((2, 32), np.int32)
    for other in (empty, lit, fading):
        fields = together(jax.tree.map(lambda *leaves: np.stack(leaves), empty, other), actions)[0].field
        np.testing.assert_allclose(fields, [tick(empty)[0].field, tick(other)[0].field], rtol=1e-6)


def test_the_field_is_capped_at_one():
    assert tick(scene(*[{"row": 5, "carrying": True}] * 5))[0].field.max() == 1


def test_an_agent_sees_home_near_food_and_the_cross_around_it():
    state = scene({"row": 4, "column": 1}, {"row": 5, "column": 2}, {"row": 4, "column": 1, "carrying": True})
    state.field[3, 1, 2] = 0.5
    near, far, carrier = np.asarray(look(state))[:3]
    np.testing.assert_allclose(near[:10], [6 / 9, 1, 0, 0, 0.9, 2 / 3, -1, 1, -1, 0.5], rtol=1e-6)
    np.testing.assert_allclose(carrier[:10], [6 / 9, 1, 6 / 9, 1, 0.9, 2 / 3, 1, 0, 0, 0], rtol=1e-6)
    assert not far[seen.SENSES_FOOD] and not far[seen.FOOD].any()
    assert np.argwhere(near[seen.FIELD].reshape(5, 4)).tolist() == [[UP, 2]]
    assert not look(state._replace(field_on=np.False_))[:, seen.FIELD].any()


def test_reset_and_step_give_the_same_types():
    state = begin(ON, jax.random.key(0))
    after, _ = advance(ON, state, jnp.zeros(32, jnp.int32))
    assert jax.tree.map(jax.typeof, after) == jax.tree.map(jax.typeof, state)


def test_with_the_field_off_all_else_is_exactly_as_with_it_on():
    (on, on_events, on_view), (off, off_events, off_view) = episode(ON, 3), episode(OFF, 3)
    assert on.deliveries[-1] > 5 and on.field.any() and on_view[..., seen.FIELD].any()
    assert not off.field.any() and not off_view[..., seen.FIELD].any()
    jax.tree.map(
        np.testing.assert_array_equal,
        (on.agents, on.food, on_events, on_view[..., : seen.FIELD.start]),
        (off.agents, off.food, off_events, off_view[..., : seen.FIELD.start]),
    )


def test_food_is_neither_made_nor_lost():
    states, events, _ = jax.device_get(episode(ON, 3))
    taken = (10 * states.food.emptied[-1] + 10 - states.food.stock[-1]).sum()
    assert np.isclose(events.reward, 0.1).sum() == taken
    assert np.isclose(events.reward, 0.9).sum() == states.deliveries[-1]


def test_adaptive_masks_ticks_0_to_249_and_then_stays_open():
    states, _, views = jax.device_get(episode(ADAPTIVE, 3))
    assert states.distress[-1].any()
    assert states.tick[states.field_on].tolist() == list(range(250, 501))
    assert not states.field[:250].any() and not views[:251, :, seen.FIELD].any()
    assert states.field[250].any() and views[251, :, seen.FIELD].any()


def test_delayed_opens_at_the_gates_tick_with_or_without_distress():
    delayed = for_mode(WORLD, "DELAYED")
    for now, opens in ((248, False), (249, True), (400, True)):
        state, _ = tick(scene(*team(8), gate=delayed, tick=np.int32(now)), gate=delayed)
        assert state.field_on == opens and not state.distress.any()


def team(count=8, energy=200, deliveries=()):
    counts = [*deliveries] + [0] * (count - len(deliveries))
    return [{"energy": energy, "deliveries": each} for each in counts]


@pytest.mark.parametrize(
    ("agents", "conditions"),
    [
        (team(8), [False, False, False]),
        (team(7), [True, False, False]),
        (team(0), [True, False, False]),
        (team(energy=101), [False, False, False]),  # exactly half, after the tick's drain
        (team(7, energy=101) + team(1, energy=100), [False, True, False]),
        (team(10, deliveries=[1] * 4), [False, False, False]),  # a Gini of exactly 0.6
        (team(10, deliveries=[100, 100, 100, 101]), [False, False, True]),
    ],
)
def test_each_gate_condition_at_its_threshold(agents, conditions):
    state, _ = tick(scene(*agents, gate=ADAPTIVE, tick=np.int32(249)), gate=ADAPTIVE)
    assert state.distress.tolist() == conditions
    assert state.field_on == any(conditions)


@pytest.mark.parametrize("now", [248, 250])
def test_distress_at_any_other_tick_opens_nothing(now):
    assert not tick(scene(*team(1), gate=ADAPTIVE, tick=np.int32(now)), gate=ADAPTIVE)[0].field_on


def test_the_dead_do_not_count_toward_distress():
    agents = scene(*team(8, energy=99), {"alive": False, "energy": 300, "deliveries": 50}).agents
    assert distress(WORLD, agents).tolist() == [False, True, False]
    assert gini(np.array([1, 2, 3, 99]), np.array([True, True, True, False])) == pytest.approx(2 / 9)
