"""Our PPO against a plain one: whole 10M-step runs on Hard, in turn, on one core, from a cold compiler.
Times are CPU seconds.

Usage: python benchmarks/foraging_speed.py [SEEDS]
"""

import os
import sys
import time

import foraging_plain
import jax
import jax.numpy as jnp
import pandas as pd

from deliberation.analysis.stats import seeds as over_seeds
from deliberation.rl.foraging.learning import training
from deliberation.rl.foraging.learning.evaluation import evaluate
from deliberation.rl.foraging.learning.training import Stream, key_for
from deliberation.rl.foraging.settings import preset
from deliberation.rl.foraging.world.gates import for_mode
from deliberation.rl.runtime import use_one_core

SETTINGS = preset("hard")
GATE = for_mode(SETTINGS, "ADAPTIVE")
UPDATES = SETTINGS.updates_in(10_000_000)


def matmul_rate(size=1024):
    """FLOP/s at the best of 30 dense float32 products."""
    square, product, seconds = jnp.ones((size, size)), jax.jit(lambda x: x @ x), []
    for _ in range(30):
        began = time.process_time()
        product(square).block_until_ready()
        seconds.append(time.process_time() - began)
    return 2 * size**3 / min(seconds)


def train(trainer, seed):
    began, living = time.process_time(), 0
    trainee = trainer.start(SETTINGS, GATE, key_for(seed, Stream.START))
    for number in range(UPDATES):
        trainee, row = trainer.update(SETTINGS, GATE, trainee, seed, number)
        living += row.get("living_steps", 0)
    network = jax.block_until_ready(trainee).learner.network
    seconds = time.process_time() - began
    deliveries = float(evaluate(SETTINGS, GATE, network, key_for(seed, Stream.EVALUATION)).deliveries.mean())
    # One product a layer to act, and three in each epoch, except that the first layer passes nothing back.
    weights = sum(layer.weight.size for layer in network)
    flop = 2 * living * (weights + SETTINGS.epochs * (3 * weights - network.first.weight.size))
    return {"seconds": seconds, "deliveries": deliveries, "living": living, "flop": flop}


def main(seeds=5):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    use_one_core()
    jax.config.update("jax_enable_compilation_cache", False)
    rate, rows = matmul_rate(), []
    for seed in range(2000, 2000 + seeds):
        rows.append(pair := (train(training, seed), train(foraging_plain, seed)))
        described = (f"{run['seconds']:.1f} s, {run['deliveries']:.1f} deliveries" for run in pair)
        print("seed {}: ours {}; plain {}".format(seed, *described), flush=True)
    ours, plain = (pd.DataFrame(side) for side in zip(*rows, strict=True))
    ratio = plain["seconds"].sum() / ours["seconds"].sum()
    print(f"{jax.devices()[0].device_kind}, jax {jax.__version__}: {ratio:.2f} times as fast, with compiling")
    print("By seed:", *(f"{each:.2f}" for each in plain["seconds"] / ours["seconds"]))
    print(
        "Deliveries, ours less plain:", over_seeds.difference(ours["deliveries"], plain["deliveries"]).text()
    )
    print(f"Living slots: {ours['living'].mean() / (UPDATES * SETTINGS.steps_per_update):.0%}")
    share = ours["flop"].sum() / ours["seconds"].sum() / rate
    print(f"The living's products, over the whole time: {share:.0%} of {rate / 1e9:.0f} GFLOP/s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
