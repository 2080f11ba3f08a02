from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deliberation.rl.foraging.learning import network as net
from deliberation.rl.foraging.learning import ppo, training
from deliberation.rl.foraging.learning.evaluation import evaluate
from deliberation.rl.foraging.learning.rollout import Choice, Observations, Rollout, act, collect, draw
from deliberation.rl.foraging.learning.training import Stream, key_for
from deliberation.rl.foraging.settings import MODES, Settings, preset
from deliberation.rl.foraging.world.gates import for_mode
from deliberation.rl.foraging.world.observation import FEATURES, FIELD, observe
from deliberation.rl.foraging.world.rules import fresh, step
from deliberation.rl.runtime import compiled

SETTINGS = Settings(gamma=0.9, gae_lambda=0.5)
advantages = jax.jit(partial(ppo.advantages, SETTINGS))
OBSERVATIONS = np.random.default_rng(1).normal(size=(10, FEATURES)).astype(np.float32)


@jax.jit
def gradient(network, batch):
    return jax.value_and_grad(partial(ppo.loss, SETTINGS))(network, jnp.asarray(OBSERVATIONS), batch)


def one_slot(reward, value, next_value, died, timed_out, alive=None):
    def column(values, dtype=np.float32):
        return np.array(values, dtype).reshape(-1, 1, 1)

    rollout = Rollout(
        row=None,
        alive=column(np.ones(len(reward)) if alive is None else alive, bool),
        choice=Choice(None, None, column(value)),
        reward=column(reward),
        died=column(died, bool),
        next_value=column(next_value),
        timed_out=column(timed_out, bool)[:, 0],
        outcome=None,
    )
    return np.ravel(advantages(rollout)).tolist()


def test_a_time_out_bootstraps_and_a_death_does_not():
    step = {"reward": [1], "value": [2], "next_value": [10]}
    assert one_slot(**step, died=[0], timed_out=[1]) == pytest.approx([8])
    assert one_slot(**step, died=[1], timed_out=[0]) == pytest.approx([-1])
    assert one_slot(**step, died=[1], timed_out=[1]) == pytest.approx([-1])


def test_nothing_of_a_newborn_reaches_the_dead_agents_advantage():
    for newborn in (0, 1000, np.nan):
        found = one_slot([0, 1, newborn], [1, 2, newborn], [2, newborn, newborn], [0, 1, 0], [0, 0, 0])
        assert found[:2] == pytest.approx([0.8 + 0.45 * -1, -1])


@given(st.integers(0, 10**6))
def test_the_scanned_advantages_equal_a_plain_sum(seed):
    random = np.random.default_rng(seed)
    reward, value, next_value = random.normal(size=(3, 12))
    died, timed_out, dead = random.random((3, 12)) < 0.15
    expected = np.zeros(12)
    for first in range(12):
        for t in range(first, 12):
            if dead[t]:
                break
            expected[first] += 0.45 ** (t - first) * (reward[t] + 0.9 * next_value[t] * ~died[t] - value[t])
            if died[t] or timed_out[t]:
                break
    assert one_slot(reward, value, next_value, died, timed_out, ~dead) == pytest.approx(expected, abs=1e-5)


@pytest.fixture(scope="module")
def trainee(tiny):
    return training.start(tiny, for_mode(tiny, "ADAPTIVE"), key_for(0, Stream.START))


@pytest.fixture
def batch():
    random = np.random.default_rng(0)
    old, advantage, target = random.normal(size=(3, 10)).astype(np.float32)
    return ppo.Batch(
        np.arange(10)[::-1], np.arange(10) < 6, np.arange(10) % 5, old / 3 - 1.6, advantage, target
    )


def test_the_gradient_is_that_of_the_textbook_loss_over_the_living(trainee, batch):
    def textbook(network):
        row, _, action, old, advantage, target = (column[:6] for column in batch)
        x = OBSERVATIONS[row]
        for layer in network[:2]:
            x = jnp.tanh(x @ layer.weight.T + layer.bias.T)
        out = x @ network.head.weight.T + network.head.bias.T
        logs = jax.nn.log_softmax(out[:, :5])
        ratio = jnp.exp(logs[np.arange(6), action] - old)
        gain = jnp.minimum(ratio * advantage, ratio.clip(0.8, 1.2) * advantage)
        return (0.25 * (out[:, 5] - target) ** 2 - gain + 0.01 * (jnp.exp(logs) * logs).sum(1)).mean()

    network = trainee.learner.network
    expected = jax.jit(jax.value_and_grad(textbook))(network)
    jax.tree.map(partial(np.testing.assert_allclose, atol=1e-6), gradient(network, batch), expected)


@pytest.mark.parametrize("garbage", [1e30, np.nan, -np.inf])
def test_garbage_in_dead_slots_changes_no_gradient(trainee, batch, garbage):
    clean = jax.device_get(gradient(trainee.learner.network, batch))
    spoilt = jax.tree.map(np.copy, batch)
    for column in (spoilt.log_probability, spoilt.advantage, spoilt.target):
        column[6:] = garbage
    spoilt.action[6:] = spoilt.row[6:] = 99
    jax.tree.map(np.testing.assert_array_equal, gradient(trainee.learner.network, spoilt), clean)


def test_with_nobody_alive_the_loss_is_zero_and_an_update_changes_no_weight(tiny, trainee, batch):
    found = gradient(trainee.learner.network, batch._replace(alive=np.zeros(10, bool)))
    assert not any(leaf.any() for leaf in jax.tree.leaves(found))

    worlds = trainee.worlds
    empty = worlds._replace(
        tick=worlds.tick * 0, agents=worlds.agents._replace(alive=worlds.agents.alive & False)
    )
    after, row = training.update(tiny, for_mode(tiny, "ADAPTIVE"), trainee._replace(worlds=empty), 0, 0)
    assert row["living_steps"] == 0
    jax.tree.map(np.testing.assert_array_equal, after.learner.network, trainee.learner.network)


@given(st.integers(0, 1000), st.integers(1, 300))
def test_each_epoch_deals_every_living_row_once_and_evenly(living, minibatch):
    random = np.random.default_rng(0)
    alive = random.permutation(1000) < living
    order = ppo.deal(Settings(minibatch=minibatch), alive, random)
    assert len(order) == 4 * -(-1000 // minibatch)  # however many are alive
    assert np.ptp((order >= 0).sum(1)) <= 1
    epochs = [epoch[epoch >= 0] for epoch in np.split(order, 4)]
    assert all(sorted(epoch) == list(np.flatnonzero(alive)) for epoch in epochs)
    assert living < 20 or (epochs[0] != epochs[1]).any()


def test_acting_in_chunks_gives_each_living_agent_its_own_observation_and_choice(tiny, trainee):
    random, network = np.random.default_rng(0), trainee.learner.network
    alive, luck = random.random(150) < 0.9, random.random(150, np.float32)
    world = tiny.model_copy(update={"slots": 5})

    @jax.jit
    def play(field):
        states = fresh(world, jax.random.key(0), 30)
        agents = states.agents._replace(alive=alive.reshape(30, 5))
        states = states._replace(agents=agents, field=field, field_on=jnp.arange(30) % 3 > 0)
        observations = jax.vmap(partial(observe, world))(states).reshape(150, -1)
        acted = act(world, network, states, jnp.asarray(luck), Observations.with_room(150))
        return observations, acted, net.forward(network, observations)

    observations, (choice, row, table), (logs, values) = jax.device_get(
        play(random.random((30, 9, 9, 4), np.float32))
    )
    np.testing.assert_array_equal(table.observations[row.ravel()[alive]], observations[alive])
    actions = (np.exp(logs).cumsum(0) <= luck).sum(0)
    assert set(actions) == set(range(5))
    for found, expected in zip(
        choice, (actions, np.asarray(logs)[actions, np.arange(150)], values), strict=True
    ):
        np.testing.assert_allclose(found.ravel()[alive], np.asarray(expected)[alive], atol=1e-5)


@pytest.fixture(scope="module")
def play(tiny):
    gate = for_mode(tiny, "ADAPTIVE")
    return jax.jit(lambda network, worlds, key: collect(tiny, gate, network, worlds, draw(tiny, key)))


def test_a_time_out_is_valued_at_the_true_last_observation(tiny, trainee, play):
    network, worlds = trainee.learner.network, trainee.worlds
    fed = worlds.agents._replace(alive=worlds.agents.alive | True, energy=worlds.agents.energy * 0 + 15)
    worlds = worlds._replace(tick=worlds.tick * 0 + tiny.ticks - 1, agents=fed)
    _, _, rollout = play(network, worlds, jax.random.key(0))

    @jax.jit
    @jax.vmap
    def last_value(world, actions):
        return net.forward(
            network, observe(tiny, step(tiny, world._replace(field_on=world.distress.any()), actions)[0])
        )[1]

    assert rollout.timed_out[0].all() and not rollout.timed_out[1:].any()
    np.testing.assert_allclose(rollout.next_value[0], last_value(worlds, rollout.choice.action[0]), atol=1e-5)
    assert not np.allclose(rollout.next_value[0], rollout.choice.value[1], atol=1e-3)
    np.testing.assert_array_equal(rollout.next_value[1:-1], rollout.choice.value[2:])


def test_past_an_episode_worlds_reset_with_their_field_and_gate_and_differ(tiny, trainee, play):
    worlds, sites, opened = trainee.worlds, set(), 0
    assert worlds.tick.tolist() == [0, 6, 12, 18]
    for number in range(6):
        worlds, seen, rollout = jax.device_get(play(trainee.learner.network, worlds, jax.random.key(number)))
        sites |= {world.tobytes() for world in worlds.food.sites}
        opened += rollout.outcome.gate_open[rollout.timed_out].sum()
        early = worlds.tick < tiny.gate_tick
        assert not (worlds.field[early].any() or worlds.field_on[early].any() or worlds.distress[early].any())
        assert seen[rollout.row[rollout.alive], FIELD].any()  # the worlds are staggered
        assert (rollout.alive[1:][rollout.timed_out[:-1]].sum(-1) == tiny.start_population).all()
    assert worlds.tick.tolist() == [0, 6, 12, 18]
    assert opened > 5
    assert len(sites) >= 16


def test_no_key_is_used_twice(tiny):
    def everything(first, second, third):
        gate = for_mode(tiny, "ADAPTIVE")
        learner, keys = training.begin.__wrapped__(tiny, first)
        for key in (*keys, second):
            draw(tiny, key)
        evaluate.__wrapped__(tiny, gate, learner.network, third)

    keys = [jax.random.key(seed) for seed in range(3)]
    with jax.debug_key_reuse(True):
        jax.jit(everything).trace(*keys)
        with pytest.raises(jax.errors.KeyReuseError):
            jax.jit(lambda key: [jax.random.bits(key), jax.random.bits(key)]).trace(keys[0])
    drawn = {tuple(jax.random.key_data(key_for(*which)).tolist()) for which in np.ndindex(3, len(Stream), 3)}
    assert len(drawn) == 3 * len(Stream) * 3


def test_one_compilation_serves_every_mode_and_update(tiny, trainee):
    training.update(tiny, for_mode(tiny, "ADAPTIVE"), trainee, 0, 0)
    with jax.no_tracing(True):
        for number, mode in enumerate([*MODES, "DELAYED_3", "CURRICULUM_10"]):
            trainee, _ = training.update(tiny, for_mode(tiny, mode), trainee, 0, number)


def test_ppo_learns_to_forage(tiny):
    settings = tiny.model_copy(update={"learning_rate": 3e-4})
    gate, key = for_mode(settings, "ALWAYS_OFF"), key_for(0, Stream.EVALUATION)
    trainee = training.start(settings, gate, key_for(0, Stream.START))
    before = evaluate(settings, gate, trainee.learner.network, key).deliveries.sum()
    for number in range(150):
        trainee, _ = training.update(settings, gate, trainee, 0, number)
    assert evaluate(settings, gate, trainee.learner.network, key).deliveries.sum() > 4 * max(before, 1)


def test_a_script_that_follows_trails_beats_itself_without_them(optimised):
    settings = preset("hard", {"evaluation_episodes": 32})
    play = compiled(evaluate.__wrapped__)
    off, on = (play(settings, for_mode(settings, mode), None, jax.random.key(0)) for mode in MODES[:2])
    assert on.deliveries.mean() > 1.3 * off.deliveries.mean() > 10
