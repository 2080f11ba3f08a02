"""The baseline of `foraging_speed.py`: PPO as usually written, over every slot, with the dead masked out.

It shares the product's world, weights, advantages and settings.
"""

from functools import partial

import jax
import jax.numpy as jnp
import optax

from deliberation.rl.foraging import ppo, training
from deliberation.rl.foraging.network import ACTIONS, sample
from deliberation.rl.foraging.rollout import Choice, collect


def forward(network, x):
    for layer in network[:-1]:
        x = jnp.tanh(x @ layer.weight.T + layer.bias[:, 0])
    out = x @ network.head.weight.T + network.head.bias[:, 0]
    return jax.nn.log_softmax(out[..., :ACTIONS]), out[..., ACTIONS]


def chosen(log_probabilities, actions):
    return jnp.take_along_axis(log_probabilities, actions[..., None], -1)[..., 0]


def act(network, observations, alive, luck):
    log_probabilities, value = forward(network, observations)
    action = sample(jnp.moveaxis(log_probabilities, -1, 0), luck)
    return Choice(action, chosen(log_probabilities, action), value)


def loss(settings, network, batch):
    log_probabilities, value = forward(network, batch.observation)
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


@partial(jax.jit, static_argnums=0)  # so that it does not borrow the product's compiled `start`
def start(settings, gate, key):
    (network, _), worlds = training.start(settings, gate, key)
    return training.Trainee(ppo.Learner(network, optimiser(settings).init(network)), worlds)


@partial(jax.jit, static_argnums=0)
def _update(settings, gate, trainee, rollout_key, shuffle_key):
    worlds, rollout = collect(settings, gate, trainee.learner.network, trainee.worlds, rollout_key, act)
    batch = ppo.prepare(settings, rollout)

    def descend(learner, minibatch):
        gradient = jax.grad(partial(loss, settings))(learner.network, minibatch)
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
