"""The baseline of `foraging_speed.py`: PPO as usually written, over every slot, with the dead masked out.

It shares the product's world, gate, weights, advantages and settings.
"""

from functools import partial

import jax
import jax.numpy as jnp
import optax

from deliberation.rl.foraging.learning import ppo, training
from deliberation.rl.foraging.learning.network import ACTIONS, sample
from deliberation.rl.foraging.learning.rollout import Choice, Rollout
from deliberation.rl.foraging.world.gates import consult
from deliberation.rl.foraging.world.observation import FEATURES, observe
from deliberation.rl.foraging.world.rules import fresh, step


def forward(network, x):
    for layer in network[:-1]:
        x = jnp.tanh(x @ layer.weight.T + layer.bias[:, 0])
    out = x @ network.head.weight.T + network.head.bias[:, 0]
    return jax.nn.log_softmax(out[..., :ACTIONS]), out[..., ACTIONS]


def chosen(log_probabilities, actions):
    return jnp.take_along_axis(log_probabilities, actions[..., None], -1)[..., 0]


def collect(settings, gate, network, states, key):
    look, shape = jax.vmap(partial(observe, settings)), (settings.worlds, settings.slots)

    def restart(states, timed_out, key):
        mixed = jax.tree.map(
            partial(jax.vmap(jnp.where), timed_out), fresh(settings, key, settings.worlds), states
        )
        return mixed, forward(network, look(states))[1]

    def carry_on(states, timed_out, key):
        return states, jnp.zeros(shape)

    def tick(states, chance):
        luck, key = chance
        states = consult(settings, gate, states)
        log_probabilities, value = forward(network, seen := look(states))
        action = sample(jnp.moveaxis(log_probabilities, -1, 0), luck)
        choice = Choice(action, chosen(log_probabilities, action), value)
        ended, events = jax.vmap(partial(step, settings))(states, action)
        timed_out = ended.tick == settings.ticks
        after, last_value = jax.lax.cond(timed_out.any(), restart, carry_on, ended, timed_out, key)
        return after, (seen, Rollout(None, states.agents.alive, choice, *events, last_value, timed_out, None))

    luck_key, reset_key = jax.random.split(key)
    chance = (
        jax.random.uniform(luck_key, (settings.rollout, *shape)),
        jax.random.split(reset_key, settings.rollout),
    )
    states, (seen, rollout) = jax.lax.scan(tick, states, chance)
    following = jnp.concatenate([rollout.choice.value[1:], forward(network, look(states))[1][None]])
    next_value = jnp.where(rollout.timed_out[..., None], rollout.next_value, following)
    rollout = rollout._replace(row=jnp.arange(settings.steps_per_update), next_value=next_value)
    return states, seen.reshape(-1, FEATURES), rollout


def loss(settings, network, observations, batch):
    log_probabilities, value = forward(network, observations[batch.row])
    ratio = jnp.exp(chosen(log_probabilities, batch.action) - batch.log_probability)
    clipped = jnp.clip(ratio, 1 - settings.clip, 1 + settings.clip)
    gain = jnp.minimum(ratio * batch.advantage, clipped * batch.advantage)
    entropy = -(jnp.exp(log_probabilities) * log_probabilities).sum(-1)
    each = settings.value_weight * (value - batch.target) ** 2 / 2 - gain - settings.entropy_weight * entropy
    return (each * batch.alive).sum() / jnp.maximum(batch.alive.sum(), 1)


def optimiser(settings):
    return optax.chain(
        optax.clip_by_global_norm(settings.gradient_clip), optax.adam(settings.learning_rate, eps=1e-5)
    )


def start(settings, gate, key):
    (network, _), worlds = training.start(settings, gate, key)
    return training.Trainee(ppo.Learner(network, optimiser(settings).init(network)), worlds)


@partial(jax.jit, static_argnums=0)
def _update(settings, gate, trainee, rollout_key, shuffle_key):
    worlds, observations, rollout = collect(
        settings, gate, trainee.learner.network, trainee.worlds, rollout_key
    )
    batch = ppo.prepare(settings, rollout)

    def descend(learner, minibatch):
        gradient = jax.grad(partial(loss, settings))(learner.network, observations, minibatch)
        change, state = optimiser(settings).update(gradient, learner.optimiser)
        return ppo.Learner(optax.apply_updates(learner.network, change), state), None

    def epoch(learner, key):
        order = jax.random.permutation(key, settings.steps_per_update).reshape(-1, settings.minibatch)
        return jax.lax.scan(descend, learner, jax.tree.map(lambda column: column[order], batch))

    learner, _ = jax.lax.scan(epoch, trainee.learner, jax.random.split(shuffle_key, settings.epochs))
    return training.Trainee(learner, worlds)


def update(settings, gate, trainee, seed, number):
    keys = (training.key_for(seed, use, number) for use in (training.Stream.ROLLOUT, training.Stream.SHUFFLE))
    return _update(settings, gate, trainee, *keys), {}
