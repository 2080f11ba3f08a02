"""What the presets were chosen by, and the yardsticks of learning. No policy here trains with the field.

Usage: python benchmarks/foraging_controls.py [FIRST_SEED [SEEDS]]
"""

import sys

import pandas as pd

from deliberation.analysis.stats import seeds as over_seeds
from deliberation.rl.foraging.learning import training
from deliberation.rl.foraging.learning.evaluation import evaluate
from deliberation.rl.foraging.learning.training import Stream, key_for
from deliberation.rl.foraging.settings import PRESETS, preset
from deliberation.rl.foraging.world.gates import for_mode
from deliberation.rl.runtime import use_one_core


def players(settings, seed):
    off = for_mode(settings, "ALWAYS_OFF")
    yield "script without trails", off, None
    yield "script with trails", for_mode(settings, "ALWAYS_ON"), None
    trainee = training.start(settings, off, key_for(seed, Stream.START))
    for number in range(settings.updates_in(10_000_000)):
        trainee, _ = training.update(settings, off, trainee, seed, number)
        if number == 0:
            yield "PPO after one update", off, trainee.learner.network
    yield "PPO after 10M steps", off, trainee.learner.network


def measure(settings, seed):
    for player, gate, network in players(settings, seed):
        outcome = evaluate(settings, gate, network, key_for(seed, Stream.EVALUATION))
        yield {
            "player": player,
            "seed": seed,
            "deliveries": float(outcome.deliveries.mean()),
            "population": float(outcome.population.mean()),
            "% at the cap": 100 * float((outcome.population == settings.slots).mean()),
        }


def main(first=1000, seeds=5):
    use_one_core()
    for task in PRESETS:
        rows = [row for seed in range(first, first + seeds) for row in measure(preset(task), seed)]
        table = pd.DataFrame(rows).set_index(["player", "seed"])
        print(f"\n{task}, seeds {first} to {first + seeds - 1}")
        print(
            table.groupby("player", sort=False)
            .agg(lambda values: over_seeds.amount(values).text())
            .to_string()
        )
        for these, others in [
            ("script with trails", "script without trails"),
            ("PPO after 10M steps", "PPO after one update"),
            ("PPO after 10M steps", "script without trails"),
        ]:
            gain = over_seeds.gain(table["deliveries"][these], table["deliveries"][others])
            print(f"Deliveries of {these} over {others}: {gain.text('+.0%')}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
