"""The signaling game against two NumPy versions of it, on one core, and its memory as episodes grow.

Usage: python benchmarks/signaling_speed.py
"""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import jax
import numpy as np

from deliberation.rl.runtime import use_one_core
from deliberation.rl.signaling.settings import Game
from deliberation.rl.signaling.training import study

GAME, SEEDS, EPISODES = Game(), 1000, 5000
LOOPED_SEEDS, REPEATS = 5, 3


def softmax(logits):
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def success(sender, receiver):
    return np.trace(softmax(sender) @ softmax(receiver), axis1=-2, axis2=-1) / GAME.concepts


def ours(seeds, episodes=EPISODES):
    return study(GAME, range(seeds), {episodes})["expected_success"].to_numpy()


def looped(seeds):
    says, guesses, finals = np.eye(GAME.vocab), np.eye(GAME.concepts), []
    for seed in range(seeds):
        sender, receiver = np.zeros((GAME.concepts, GAME.vocab)), np.zeros((GAME.vocab, GAME.concepts))
        for first, second, third in np.random.default_rng(seed).random((EPISODES, 3)).tolist():
            concept = int(first * GAME.concepts)
            saying = softmax(sender[concept])
            symbol = saying.cumsum().searchsorted(second)
            guessing = softmax(receiver[symbol])
            guess = guessing.cumsum().searchsorted(third)
            step = GAME.lr * (0.5 if guess == concept else -0.5)
            sender[concept] += step * (says[symbol] - saying)
            receiver[symbol] += step * (guesses[guess] - guessing)
        finals.append(success(sender, receiver))
    return np.array(finals)


def vectorised(seeds):
    says, guesses, each = np.eye(GAME.vocab), np.eye(GAME.concepts), np.arange(seeds)
    sender = np.zeros((seeds, GAME.concepts, GAME.vocab))
    receiver = np.zeros((seeds, GAME.vocab, GAME.concepts))
    draws = np.stack([np.random.default_rng(seed).random((EPISODES, 3)) for seed in each], axis=-1)
    for first, second, third in draws:
        concept = (first * GAME.concepts).astype(int)
        saying = softmax(sender[each, concept])
        symbol = (saying.cumsum(axis=1) <= second[:, None]).sum(axis=1)
        guessing = softmax(receiver[each, symbol])
        guess = (guessing.cumsum(axis=1) <= third[:, None]).sum(axis=1)
        step = GAME.lr * ((guess == concept) - 0.5)[:, None]
        sender[each, concept] += step * (says[symbol] - saying)
        receiver[each, symbol] += step * (guesses[guess] - guessing)
    return success(sender, receiver)


def cold(seeds):
    jax.clear_caches()
    return ours(seeds)


def set_up():
    use_one_core()
    jax.config.update("jax_enable_compilation_cache", False)


def peak_megabytes(seeds, episodes):
    set_up()
    ours(seeds, episodes)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB


def memory():
    for seeds, episodes in [(SEEDS, EPISODES), (SEEDS, 20 * EPISODES), (20 * SEEDS, EPISODES)]:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            peak = fresh.submit(peak_megabytes, seeds, episodes).result()
        print(f"{seeds:,} seeds x {episodes:,} episodes: peak of {peak:.0f} MB", flush=True)


def speed():
    set_up()
    reference = ours(SEEDS)
    seconds = {version: [] for version in (cold, ours, vectorised, looped)}
    for _ in range(REPEATS):
        for version, times in seconds.items():
            seeds = LOOPED_SEEDS if version is looped else SEEDS
            began = time.perf_counter()
            finals = version(seeds)
            times.append((time.perf_counter() - began) * SEEDS / seeds)
            np.testing.assert_allclose(finals, reference[:seeds], atol=1e-4)
    fresh, warm, wide, plain = map(median, seconds.values())
    print(
        f"{SEEDS:,} seeds x {EPISODES:,} episodes, median of {REPEATS}. Every version gave the same results."
    )
    print(f"NumPy loop: {plain:.0f} s, scaled from {LOOPED_SEEDS} seeds. NumPy over seeds: {wide:.2f} s.")
    for name, own in (("compiled", warm), ("with compiling", fresh)):
        print(f"JAX, {name}: {own:.2f} s, {plain / own:.0f}x the loop, {wide / own:.1f}x NumPy over seeds.")


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    memory()  # first, since a child's peak starts at its parent's
    speed()
