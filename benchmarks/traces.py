"""Trace tasks: whether a simple rule can guess them, and how the time to generate them grows.

Run from the checkout:  .venv/bin/python -m benchmarks.traces
"""

import re
import sys
import time
from collections import Counter
from statistics import fmean

from benchmarks.harness import verdict
from deliberation.tasks.code.traces.dials import Dials
from deliberation.tasks.code.traces.generator import generate
from deliberation.tasks.code.traces.mechanisms import mechanisms

FLAWS = {value for mechanism in mechanisms() for value in mechanism.flawed.values}
ROW = re.compile(r'"(\w+)\.(\w+)": \((\w+), (.*)\),')


def suspects(task):
    """Each flawed handler, with what can be seen of it without following the route past its first hop.

    That is more than one seat sees, since a seat cannot tell which handlers of other services are flawed.
    """
    first, second = task.route[:2]  # the seat that holds the first hop knows both of these topics
    words = set(re.findall(r"[a-z]+", task.report.lower()))
    found = {}
    for file, source in task.files.items():
        rows = ROW.findall(source)
        for place, (name, value, job) in enumerate(re.findall(r"def (\w+).*\n +\w+ = (.*)\n(.*)", source)):
            if value not in FLAWS:
                continue
            own = [row for row in rows if row[2] == name]
            features = {
                "name": name,
                "length of its name": len(name),
                "words that its name shares with the report": len(words & set(name.split("_"))),
                "place in its file": place,
                "place in the outline": task.outline.index(f"{file}::{name}"),
                "place among its service's flawed handlers": sum(one.startswith(file) for one in found),
                "first row in its table": rows.index(own[0]) // 3,
                "flaw": value,
                "length": (len(value) + len(job)) // 10,
                "service": file,
                "service, against the first two hops'": tuple(
                    hop.location.startswith(file) for hop in (first, second)
                ),
                "being the first hop": f"{file}::{name}" == first.location,
                "number of topics": len(own),
                "number of routes that it ends": sum(row[3] == "None" for row in own),
            }
            for label, hop in (("first", first), ("second", second)):
                subject, event = hop.topic.split(".")
                features[f"topics with the {label} topic's subject"] = sum(row[0] == subject for row in own)
                features[f"topics with the {label} topic's event"] = sum(row[1] == event for row in own)
            found[f"{file}::{name}"] = features
    return found


def rule_accuracies(tasks):
    """How often the best rule on each feature names the truth at depth 2 or more, and a random suspect does.

    A rule learns which values of its feature go with guilt on half of the tasks, and is scored on the others.
    """
    cases = [(suspects(task), task.truth[0]) for task in tasks if task.depth >= 2]
    halves = cases[: len(cases) // 2], cases[len(cases) // 2 :]
    features = next(iter(cases[0][0].values()))
    accuracies = {
        feature: fmean([*_hits(feature, *halves), *_hits(feature, *reversed(halves))]) for feature in features
    }
    return accuracies, fmean(1 / len(found) for found, _ in cases)


def _hits(feature, learnt_from, scored_on):
    seen = Counter(one[feature] for found, _ in learnt_from for one in found.values())
    guilty = Counter(found[truth][feature] for found, truth in learnt_from)
    for found, truth in scored_on:
        odds = {name: guilty[one[feature]] / (seen[one[feature]] + 1) for name, one in found.items()}
        best = [name for name in odds if odds[name] == max(odds.values())]
        yield (truth in best) / len(best)


def timed(size, seed):
    started = time.process_time()
    tasks = [generate(Dials(seed=seed), number) for number in range(size)]
    seconds = time.process_time() - started
    print(f"{size:,} tasks: {seconds:.2f} CPU seconds")
    return tasks, seconds


def main():
    (_, few), (tasks, many) = timed(100, seed=1), timed(1000, seed=0)
    accuracies, chance = rule_accuracies(tasks)
    for feature, accuracy in sorted(accuracies.items(), key=lambda item: -item[1]):
        print(f"{accuracy:6.1%}  by a handler's {feature}")
    print(f"{chance:6.1%}  by a random pick among the flawed handlers")
    fair = verdict(
        "the best rule's lead over chance, in points", 100 * (max(accuracies.values()) - chance), 5
    )
    return verdict("CPU time, 1,000 tasks against 100", many / few, 12) and fair


if __name__ == "__main__":
    sys.exit(not main())
