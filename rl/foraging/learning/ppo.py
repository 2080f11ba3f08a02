"""PPO for a population that dies and gives birth. Only steps taken by living agents are learnt from."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree
from jax.typing import ArrayLike
from numpy.typing import NDArray

from ...runtime import pick
from ..settings import Settings
from .network import Network, chosen, forward
from .rollout import Rollout

WIDTHS = 16  # how many widths of minibatch there are; `learn` compiles once for each that it meets


class Learner(NamedTuple):
    network: Network
    optimiser: optax.OptState


class Batch(NamedTuple):
    """A row for each step, beside the table of observations."""

    row: Array  # of that table
    alive: Array
    action: Array
    log_probability: Array
    advantage: Array
    target: Array


def optimiser(settings: Settings) -> optax.GradientTransformation:
    """Adam with clipping. It takes all the weights as one vector, so it needs few kernels."""
    adam = optax.adam(settings.learning_rate, eps=1e-5)
    return optax.chain(optax.clip_by_global_norm(settings.gradient_clip), adam)


def beginner(settings: Settings, network: Network) -> Learner:
    return Learner(network, optimiser(settings).init(ravel_pytree(network)[0]))


def advantages(settings: Settings, rollout: Rollout) -> Array:
    """GAE: Aₜ = δₜ + gamma λ Aₜ₊₁ with δₜ = rₜ + gamma V(sₜ₊₁) - V(sₜ).

    A death drops V(sₜ₊₁). A death and a time-out both drop Aₜ₊₁, which belongs to the slot's next agent.
    """
    future = jnp.where(rollout.died, 0, rollout.next_value)
    errors = jnp.where(rollout.alive, rollout.reward + settings.gamma * future - rollout.choice.value, 0)
    goes_on = rollout.alive & ~rollout.died & ~rollout.timed_out[..., None]

    def back(later: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
        error, linked = now
        advantage = error + settings.gamma * settings.gae_lambda * jnp.where(linked, later, 0)
        return advantage, advantage

    return jax.lax.scan(back, jnp.zeros_like(errors[0]), (errors, goes_on), reverse=True)[1]


def prepare(settings: Settings, rollout: Rollout) -> Batch:
    """The rollout as rows, with advantages standardised over the living."""
    advantage, alive = advantages(settings, rollout), rollout.alive
    centred = advantage - _mean(advantage, alive)
    standard = centred / (jnp.sqrt(_mean(centred**2, alive)) + 1e-8)
    action, log_probability, value = rollout.choice
    columns = rollout.row, alive, action, log_probability, standard, advantage + value
    return Batch(*(column.ravel() for column in columns))


def loss(settings: Settings, network: Network, observations: Array, batch: Batch) -> Array:
    """E[-min(rA, clip(r, 1 ± ε) A) + cᵥ (V - target)² / 2 - cₕ H] over the living, with r = π / π_old."""
    # A mask on the loss alone would let a dead row's NaN into the gradient.
    old, advantage, target = (jnp.where(batch.alive, column, 0) for column in batch[3:])
    log_probabilities, value = forward(network, pick(observations, batch.row))
    ratio = jnp.exp(chosen(log_probabilities, batch.action) - old)
    gain = jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - settings.clip, 1 + settings.clip) * advantage)
    entropy = -(jnp.exp(log_probabilities) * log_probabilities).sum(0)
    error = (value - target) ** 2 / 2
    return _mean(settings.value_weight * error - gain - settings.entropy_weight * entropy, batch.alive)


def deal(settings: Settings, alive: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.int32]:
    """The minibatches, as row numbers (gradient steps, width). Each epoch deals the living, and -1 pads.

    An epoch has a minibatch for every `minibatch` slots, as it would if the dead were masked and kept. So the
    dead cost nothing, and yet a larger population earns no more gradient steps. NumPy shuffles here because
    XLA is slow at it on a CPU.
    """
    living, hands = np.flatnonzero(alive), -(-len(alive) // settings.minibatch)
    grain = -(-settings.minibatch // WIDTHS)
    width = max(1, -(-len(living) // (hands * grain))) * grain
    order = np.full((settings.epochs, width * hands), -1, np.int32)
    for epoch in order:
        epoch[: len(living)] = random.permutation(living)
    return order.reshape(settings.epochs, width, hands).swapaxes(1, 2).reshape(-1, width)


def learn(
    settings: Settings, learner: Learner, observations: Array, batch: Batch, order: ArrayLike
) -> Learner:
    weights, as_network = ravel_pytree(learner.network)

    def descend(now: tuple[Array, optax.OptState], minibatch: Batch) -> tuple[Any, None]:
        weights, state = now
        gradient = jax.grad(partial(loss, settings))(as_network(weights), observations, minibatch)
        change, state = optimiser(settings).update(ravel_pytree(gradient)[0], state)
        return (weights + change, state), None

    rows = jnp.asarray(order)
    minibatches = Batch(*(pick(column, rows) for column in batch))._replace(alive=rows >= 0)
    weights, state = jax.lax.scan(descend, (weights, learner.optimiser), minibatches)[0]
    return Learner(as_network(weights), state)


def _mean(values: Array, alive: Array) -> Array:
    return jnp.where(alive, values, 0).sum() / jnp.maximum(alive.sum(), 1)
