"""What a foraging study did and found, in sentences. Only an interval that leaves zero out is an effect."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ...text import count, listed, span
from .intervals import Estimate
from .results import PAPER_MODES, Results, millions
from .tables import Table

OFF, ON, ADAPTIVE = PAPER_MODES
MEANINGS = {
    OFF: "never",
    ON: "always",
    ADAPTIVE: "from mid-episode, if the colony is in distress",
    "DELAYED": "from a fixed time in every episode",
    "CURRICULUM": "only in the later part of training",
}


class Finding(NamedTuple):
    setting: str
    headline: str
    evidence: list[str]
    sample: str  # for a figure


def finding(results: Results, claims: Table | None, controls: Table | None) -> Finding:
    gains = {
        (task, pair): results.gain(task, pair, results.steps)()
        for task in results.tasks
        for pair in _pairs(results, task)
    }
    alike = defaultdict(list)
    for (task, (mode, other)), gain in gains.items():
        if gain.low is not None:
            alike[f"On {task.title()}, {mode} {_did(gain)} food than"].append(other)
    said = [f"{words} {' or '.join(others)}." for words, others in alike.items()]
    evidence = [
        f"On {task.title()}, {mode} against {other}: {gain.text('+.0%')} in deliveries."
        for (task, (mode, other)), gain in gains.items()
    ]
    evidence = [" ".join([*evidence, "Brackets are 95% intervals over seeds."])] * bool(gains)
    for question, estimates, answer, where in controls.rows if controls else []:
        evidence.append(f"{question} {answer.capitalize()}. On {where} steps: {estimates}.")
    if claims:
        verdicts = Counter(row[2].partition(":")[0] for row in claims.rows)
        tally = [f"{n} {'is' if n == 1 else 'are'} {verdict}" for verdict, n in verdicts.items()]
        evidence.append(f"Of {count(len(claims.rows), 'claim')} that the paper makes, {listed(tally)}.")
    headline = " ".join(said) or "There is not enough data to compare the modes."
    cells = [cell for cell in results.cells if cell[2] == results.steps]
    seeds = span([len(results.values("deliveries", *cell)) for cell in cells], "seed")
    return Finding(_setting(results, seeds), headline, evidence, f"RL agents, {seeds} for each mode")


def _pairs(results: Results, task: str) -> list[tuple[str, str]]:
    """Each gate against the modes with no gate, or else the first two modes."""
    pairs = results.pairs(task, results.steps)
    return [
        (mode, other) for mode, other in pairs if mode in results.reacting and other in (OFF, ON)
    ] or pairs[:1]


def _did(gain: Estimate) -> str:
    if gain.above(0) or gain.below(0):
        return "delivered more" if gain.above(0) else "delivered less"
    return "was not shown to deliver more or less"


def _setting(results: Results, seeds: str) -> str:
    modes = [f"{mode} ({MEANINGS[mode]})" if mode in MEANINGS else mode for mode in results.all_modes]
    tasks = listed([task.title() for task in results.tasks]) + " task" + "s" * (len(results.tasks) > 1)
    return (
        "Colonies of small agents were trained by reinforcement learning (RL) to carry food to a nest, on "
        f"the {tasks}. They can signal by laying pheromone trails, and a mode says when the trails are on: "
        f"{listed(modes)}. Each mode was trained from {seeds} (random starts), for "
        f"{millions(results.steps)} steps."
    )
