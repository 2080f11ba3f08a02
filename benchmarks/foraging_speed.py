"""Our PPO against a plain one: whole 10M-step runs on Hard, in turn, on one core, from a cold compiler.

Usage: python benchmarks/foraging_speed.py [SEEDS]
"""

import os
import sys
import time

import foraging_plain
import jax
import jax.numpy as jnp
import pandas as pd

from deliberation.analysis.foraging import intervals
from deliberation.rl.foraging import training
from deliberation.rl.foraging.evaluation import evaluate
from deliberation.rl.foraging.gate import for_mode
from deliberation.rl.foraging.runtime import use_one_core
from deliberation.rl.foraging.settings import preset
from deliberation.rl.foraging.training import Stream, key_for

SETTINGS = preset("hard")
GATE = for_mode(SETTINGS, "ADAPTIVE")
UPDATES = SETTINGS.updates_in(10_000_000)
compilations = []  # seconds


def note_compilation(event, seconds, **labels):
    if event.endswith("backend_compile_duration"):
        compilations.append(seconds)


def matmul_rate(size=1024):
    """FLOP/s at the best of 30 dense float32 products."""
    square, product, seconds = jnp.ones((size, size)), jax.jit(lambda x: x @ x), []
    for _ in range(30):
        began = time.perf_counter()
        product(square).block_until_ready()
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / min(seconds)


def train(trainer, seed):
    compilations.clear()
    began, living = time.perf_counter(), 0
    trainee = trainer.start(SETTINGS, GATE, key_for(seed, Stream.START))
    for number in range(UPDATES):
        trainee, row = trainer.update(SETTINGS, GATE, trainee, seed, number)
        living += row.get("living_steps", 0)
    network = jax.block_until_ready(trainee).learner.network
    seconds, compiling = time.perf_counter() - began, sum(compilations)
    deliveries = float(evaluate(SETTINGS, GATE, network, key_for(seed, Stream.EVALUATION)).deliveries.mean())
    # One product a layer to act, and three in each epoch, except that the first layer passes nothing back.
    weights = sum(layer.weight.size for layer in network)
    flop = 2 * living * (weights + SETTINGS.epochs * (3 * weights - network.first.weight.size))
    return {
        "seconds": seconds,
        "compiling": compiling,
        "deliveries": deliveries,
        "living": living,
        "flop": flop,
    }


def main(seeds=5):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    use_one_core()
    jax.config.update("jax_enable_compilation_cache", False)
    jax.monitoring.register_event_duration_secs_listener(note_compilation)
    rate, rows = matmul_rate(), []
    line = "{seconds:.1f} s ({compiling:.1f} compiling), {deliveries:.1f} deliveries"
    for seed in range(2000, 2000 + seeds):
        rows.append(pair := (train(training, seed), train(foraging_plain, seed)))
        described = (line.format(**run) for run in pair)
        print("seed {}: ours {}; plain {}".format(seed, *described), flush=True)
    ours, plain = (pd.DataFrame(side) for side in zip(*rows, strict=True))
    running = [(side["seconds"] - side["compiling"]).sum() for side in (ours, plain)]
    print(f"{jax.devices()[0].device_kind}, jax {jax.__version__}")
    print(f"{plain['seconds'].sum() / ours['seconds'].sum():.2f} times as fast, with compiling")
    print(f"{running[1] / running[0]:.2f} times as fast, without")
    gap = intervals.difference(ours["deliveries"], plain["deliveries"])
    print("Deliveries, ours less plain:", gap.text())
    print(f"Living slots: {ours['living'].mean() / (UPDATES * SETTINGS.steps_per_update):.0%}")
    share = ours["flop"].sum() / running[0] / rate
    print(f"The living's products, over all the running time: {share:.0%} of {rate / 1e9:.0f} GFLOP/s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
