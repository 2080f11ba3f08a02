"""The policy that all agents share: two tanh layers, then the five logits and the value."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from ..world.observation import FEATURES
from ..world.rules import MOVES

ACTIONS = len(MOVES)


class Layer(NamedTuple):
    weight: Array  # float32 (outputs, inputs)
    bias: Array  # float32 (outputs, 1)


class Network(NamedTuple):
    first: Layer
    second: Layer
    head: Layer


def initial(hidden: int, key: Array) -> Network:
    """Orthogonal weights, with small logits so that the first policy is nearly uniform."""
    shapes = [(hidden, FEATURES), (hidden, hidden), (ACTIONS, hidden), (1, hidden)]
    first, second, policy, value = (
        jax.nn.initializers.orthogonal(gain)(part, shape, jnp.float32)
        for part, shape, gain in zip(jax.random.split(key, 4), shapes, [2**0.5, 2**0.5, 0.01, 1], strict=True)
    )
    weights = first, second, jnp.concatenate([policy, value])
    return Network(*(Layer(weight, jnp.zeros((len(weight), 1), jnp.float32)) for weight in weights))


def forward(network: Network, observations: Array) -> tuple[Array, Array]:
    """Log-probabilities (ACTIONS, rows) and values (rows,) of observations (rows, FEATURES)."""
    x = jnp.tanh(_dense(network.first, observations.T))
    x = jnp.tanh(_dense(network.second, x))
    out = _dense(network.head, x)
    return jax.nn.log_softmax(out[:ACTIONS], axis=0), out[ACTIONS]


def sample(log_probabilities: Array, luck: Array) -> Array:
    """The action whose stretch of the cumulative distribution holds `luck`, which is uniform on [0, 1)."""
    below, action = jnp.zeros_like(luck), jnp.zeros(luck.shape, jnp.int32)
    for probability in jnp.exp(log_probabilities[:-1]):
        below += probability
        action += luck >= below
    return action


def chosen(log_probabilities: Array, actions: Array) -> Array:
    return jnp.where(jnp.arange(ACTIONS)[:, None] == actions, log_probabilities, 0).sum(0)


# XLA's quick CPU kernel takes no product whose left side is transposed. With a column for each step, only
# the small weight ever is, and the barrier makes XLA copy it instead of folding the transpose in.
@jax.custom_vjp
def _dense(layer: Layer, x: Array) -> Array:
    return layer.weight @ x + layer.bias


def _dense_backward(saved: tuple[Layer, Array], slope: Array) -> tuple[Layer, Array]:
    layer, x = saved
    total = slope @ jnp.ones(slope.shape[1])  # quicker than a sum
    return Layer(slope @ x.T, total[:, None]), jax.lax.optimization_barrier(layer.weight.T) @ slope


_dense.defvjp(lambda layer, x: (_dense(layer, x), (layer, x)), _dense_backward)
