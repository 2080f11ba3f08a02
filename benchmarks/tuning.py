"""How often `tune` finds a planted schedule, and claims a gain where there is none. All simulated.

Outcomes are drawn directly, so the truth is known. A test plants a schedule in the round loop itself.
Run from the checkout:  .venv/bin/python -m benchmarks.tuning
"""

import sys
from itertools import product

import numpy as np

from deliberation.analysis.estimates.tuning import PLAIN, Sweep, tuned
from deliberation.outcomes.what_if import GATES
from deliberation.protocol.condition import schedules

EXPERIMENTS = 500
SCHEDULES = schedules(5)
DOSES = np.array([sum(shares) for shares in product((0, 1), repeat=5)], float)
POLICIES = list(dict.fromkeys([*PLAIN, *SCHEDULES, *GATES]))
PLANTED = "SCHEDULE_01010"
SHAPES = ((1, 24), (1, 100), (14, 6), (100, 1))
MOST_FALSE_GAINS = 0.06


def drawn(random, tasks, replicates, accuracy, planted=None, tied=0.0):
    """With the chance `tied`, a run ends as its replicate's others do. A gate follows a random schedule."""
    rows, chances = tasks * replicates, np.full(len(SCHEDULES), float(accuracy))
    chances[SCHEDULES.index(PLANTED)] = planted or accuracy
    shape = rows, len(SCHEDULES)
    luck = np.where(random.random(shape) < tied, random.random((rows, 1)), random.random(shape))
    followed = random.integers(len(SCHEDULES) // 2, size=(rows, len(POLICIES)))  # shut in round 1
    for column, name in enumerate(POLICIES):
        if name in SCHEDULES:
            followed[:, column] = SCHEDULES.index(name)
    right = np.take_along_axis(luck < chances, followed, axis=1).astype(float)
    return Sweep(POLICIES, np.arange(rows) // replicates, right, DOSES[followed], np.zeros_like(right))


def tunings(*shape, **world):
    random = np.random.default_rng(0)
    return [tuned(drawn(random, *shape, **world)) for _ in range(EXPERIMENTS)]


def main():
    print(
        "SIMULATED: one schedule planted, in 24 replicates of one task\nplanted  others   found  gain shown"
    )
    for planted, others in ((0.9, 0.2), (0.9, 0.4), (0.8, 0.5), (0.6, 0.5)):
        best = [one.best for one in tunings(1, 24, accuracy=others, planted=planted)]
        found = [one["gain"] for one in best if one["policy"] == PLANTED]
        print(f"{planted:>7.0%}{others:>8.0%}{len(found) / len(best):>8.1%}{sum(found) / len(best):>12.1%}")
    print("\nAll schedules alike\ntasks replicates accuracy  tied   gain claimed  over any one  optimism")
    worst = 0
    for (tasks, replicates), (accuracy, tied) in product(SHAPES, ((0.5, 0), (0.5, 0.7), (0.1, 0))):
        found = tunings(tasks, replicates, accuracy=accuracy, tied=tied)
        claimed = np.mean([one.best["gain"] for one in found])
        over_one = np.mean([any(row["low"] > 0 for row in one.held_out) for one in found])
        optimism = np.mean([one.best["accuracy_when_chosen"] for one in found]) - accuracy
        world = f"{tasks:>5}{replicates:>11}{accuracy:>9.0%}{tied:>6.1f}"
        print(f"{world}{claimed:>15.1%}{over_one:>14.1%}{optimism * 100:>+10.0f}", flush=True)
        worst = max(worst, claimed)
    return worst <= MOST_FALSE_GAINS


if __name__ == "__main__":
    sys.exit(not main())
