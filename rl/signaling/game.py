"""The rule of the game, for one pair of agents. `game.js` in the page's folder is the same rule."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .settings import WINDOW, Game

BASELINE = 0.5


class Pair(NamedTuple):
    """A sender and a receiver, with their latest results. Each field is a NumPy or a JAX array."""

    sender: Any  # (concepts, vocab) logits
    receiver: Any  # (vocab, concepts) logits
    latest: Any  # (3,) the last episode's concept, symbol and guess
    rewards: Any  # () the last WINDOW rewards, one a bit, the newest lowest
    best: Any  # () the most rewards that those bits have held


def start(game: Game) -> Pair:
    logits = np.zeros((game.concepts, game.vocab))
    return Pair(logits, logits.T, np.zeros(3, np.int32), np.uint64(0), np.uint64(0))


def episode(pair: Pair, lr: Array, draws: Array) -> Pair:
    """One round, and both agents' updates. `draws` are three uniform numbers in [0, 1)."""
    concept = (draws[0] * len(pair.sender)).astype(jnp.int32)
    symbol, saying = act(pair.sender, concept, draws[1])
    guess, guessing = act(pair.receiver, symbol, draws[2])
    reward = guess == concept
    step = lr * (reward - BASELINE)
    rewards = (pair.rewards << 1 | reward) & (2**WINDOW - 1)
    return Pair(
        sender=reinforce(pair.sender, concept, symbol, saying, step),
        receiver=reinforce(pair.receiver, symbol, guess, guessing, step),
        latest=jnp.stack([concept, symbol, guess]),
        rewards=rewards,
        best=jnp.maximum(pair.best, jax.lax.population_count(rewards)),
    )


def act(logits: Array, state: Array, draw: Array) -> tuple[Array, Array]:
    """The first action at which P = softmax(L[state]) adds up to more than `draw`, and P."""
    policy = jax.nn.softmax(logits[state])
    total = jnp.cumsum(policy)
    # The last sum may round to under 1. Scaling by it keeps an action of probability 0 out of reach.
    return jnp.sum(total[:-1] <= draw * total[-1], dtype=jnp.int32), policy


def reinforce(logits: Array, state: Array, action: Array, policy: Array, step: Array) -> Array:
    """L[state][a] += lr * advantage * (1[a = action] - P(a)), for every action a."""
    return logits.at[state].add(step * ((jnp.arange(len(policy)) == action) - policy))
