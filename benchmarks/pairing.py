"""The calls that 80% power takes, forked against independent. All simulated.

The saving is the product of two things: shared calls, and the replicates that pairing saves.
Run from the checkout:  .venv/bin/python -m benchmarks.pairing
"""

from collections import defaultdict
from statistics import median

from deliberation.commands.power.sizes import sizes

RATES = ((0.02, 0.2), (0.1, 0.1), (0.1, 0.2), (0.3, 0.1), (0.3, 0.3), (0.7, 0.15))
DOUBTS = (0, 0.1, 0.5)


def main():
    print("SIMULATED. test, tasks, baseline, effect, doubt: replicates forked, independent; calls saved")
    savings = defaultdict(list)
    for doubt in DOUBTS:
        for baseline, effect in RATES:
            for row in sizes(baseline, effect, [1, 12], spread=0.5, doubt=doubt, power=0.8, seed=0):
                forked, apart = row["forked"], row["independent"]
                pairing, saving = (apart[what] / forked[what] for what in ("replicates", "calls"))
                savings[row["test"], doubt].append((saving, pairing, forked["replicates"] * row["tasks"]))
                setting = f"{row['test']:8} {row['tasks']:2} {baseline:5} {effect:5} {doubt:4}"
                print(
                    f"{setting}: {forked['replicates']:4} {apart['replicates']:4} {saving:5.2f}x", flush=True
                )
    print("\ntest, doubt: least, median and most of the calls saved; of pairing's part; of replicates in all")
    for (test, doubt), rows in sorted(savings.items()):
        spans = [f"{min(x):.3g} {median(x):.3g} {max(x):.3g}" for x in zip(*rows, strict=True)]
        print(f"{test:8} {doubt:4}: {'; '.join(spans)}")


if __name__ == "__main__":
    main()
