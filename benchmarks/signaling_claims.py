"""The figures behind the verdicts in docs/signaling.md: seeds 0 to 999, with 4 concepts.

Usage: python benchmarks/signaling_claims.py
"""

import numpy as np
import pandas as pd

from deliberation.analysis.signaling.summary import shares
from deliberation.analysis.stats import seeds as over_seeds
from deliberation.rl.runtime import use_one_core
from deliberation.rl.signaling.settings import Game
from deliberation.rl.signaling.training import Training, study, table

SEEDS, EPISODES = range(1000), 5000


def entropy():
    print("Entropy")
    for vocab in (2, 4, 8):
        rows = study(Game(vocab=vocab), SEEDS, {0, 50, 250, 1000, EPISODES})
        print(f"vocabulary {vocab}")
        readouts = rows.groupby("episodes")[["entropy_bits", "mutual_information_bits", "expected_success"]]
        print(readouts.agg(lambda values: over_seeds.mean(values).text(".3f")).to_string())
        print(f"highest at the end: {rows['entropy_bits'][rows['episodes'] == EPISODES].max():.2f}")


def ceiling():
    print("\nCeiling")
    for vocab in (1, 2, 3):
        rows = study(Game(vocab=vocab), SEEDS, range(0, EPISODES + 1, 50))
        final = rows["expected_success"][rows["episodes"] == EPISODES]
        highest = rows["expected_success"].max()
        print(f"vocabulary {vocab}: mean {over_seeds.mean(final).text('.2%')}, highest seen {highest:.2%}")


def rates():
    print("\nLearning rate. Changing: a likeliest symbol or guess changed in the last 1,000 episodes.")
    default = None
    for lr in (0.15, 0.5, 1.5, 5, 15, 100):
        training, codes = Training(Game(lr=lr), SEEDS), []
        for episodes in range(EPISODES - 1000, EPISODES + 1, 10):
            training.play_until(episodes)
            readouts = training.readouts()
            codes.append(np.hstack([readouts.sender.argmax(axis=-1), readouts.receiver.argmax(axis=-1)]))
        changing = (np.array(codes) != codes[0]).any(axis=(0, 2)).mean()
        final = table(training)
        success = final["expected_success"]
        default = success if default is None else default
        ends = {name: "{:.1%} [{:.1%}, {:.1%}]".format(*share) for name, share in shares(final).items()}
        print(
            f"{lr}: success {over_seeds.mean(success).text('.1%')}, "
            f"against 0.15 {over_seeds.difference(success, default).text('+.1%')}, changing {changing:.1%}, "
            f"entropy {final['entropy_bits'].mean():.3f}, "
            f"information {final['mutual_information_bits'].mean():.2f}\n    {ends}"
        )


def escapes():
    for lr in (0.15, 15):
        ends = study(Game(lr=lr), SEEDS, {EPISODES, 10 * EPISODES})
        ends = ends.pivot(index="seed", columns="episodes", values="outcome")
        print(f"\nOutcomes at rate {lr}, and after ten times as long")
        print(pd.crosstab(ends[EPISODES], ends[10 * EPISODES]))


if __name__ == "__main__":
    use_one_core()
    entropy()
    ceiling()
    rates()
    escapes()
