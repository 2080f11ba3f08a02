"""The paper's RL claims beside a study's estimates. Each verdict follows from an interval by a fixed rule."""

from collections.abc import Iterable, Iterator

from .intervals import Estimate
from .results import MODES, Results, millions
from .tables import Table

YES, NO, OPEN = "reproduced", "not reproduced", "undecided"
OFF, ON, ADAPTIVE = MODES
TASKS = ("easy", "hard")
READINGS = {10_000_000: "agent slots", 320_000_000: "world ticks"}  # what the paper's "10M steps" may count
MARGIN = 0.15  # the paper's own bound for timings that are alike, used here for modes too


def claims(results: Results) -> Table:
    """No rows unless every task and mode was evaluated at half and all of the paper's training."""
    rows = []
    for nominal, reading in READINGS.items():
        half, full = (_evaluated_near(results, steps) for steps in (nominal // 2, nominal))
        if half and full:
            for claim, ours, verdict in _claims(results, half, full):
                rows.append([claim, ours, verdict, f"{reading} ({millions(nominal)})"])
    return Table("The paper's claims", ["the paper", "here", "verdict", "steps read as"], rows, 4)


def all_above(estimates: Iterable[Estimate]) -> str:
    """The verdict on a claim that every one of these is positive."""
    return _verdict(*zip(*((each.above(0), each.below(0)) for each in estimates), strict=True))


def all_below(estimates: Iterable[Estimate]) -> str:
    return _verdict(*zip(*((each.below(0), each.above(0)) for each in estimates), strict=True))


def as_large(gain: Estimate, claimed: float) -> str:
    """The verdict on a claimed gain: ruled out, or else shown to be positive."""
    return _verdict([gain.above(0)], [gain.below(claimed)])


def _verdict(holds: Iterable[bool], fails: Iterable[bool]) -> str:
    return NO if any(fails) else YES if all(holds) else OPEN


def _claims(results: Results, half: int, full: int) -> Iterator[tuple[str, str, str]]:
    def against(measure: str, mode: str, tasks: Iterable[str], steps: int) -> dict[str, Estimate]:
        return {
            f"{task.title()}, less {other}": results.difference(measure, task, (mode, other), steps)
            for task in tasks
            for other in MODES
            if other != mode
        }

    for task, paper in zip(TASKS, (44, 51), strict=True):
        ours = results.level("deliveries", task, ADAPTIVE, full).text()
        yield (
            f"ADAPTIVE delivers {paper} on {task.title()}",
            ours,
            f"{OPEN}: the scale depends on our presets",
        )
    for other, claimed in ((OFF, 0.19), (ON, 0.34)):
        gain = results.gain("hard", (ADAPTIVE, other), full)
        yield (
            f"ADAPTIVE delivers {claimed:.0%} more than {other} on Hard",
            gain.text("+.1%"),
            as_large(gain, claimed),
        )
    for claim, measure, tasks, rule in (
        ("delivers most on both tasks", "deliveries", TASKS, all_above),
        ("has the highest final population on both tasks", "population", TASKS, all_above),
        ("has the lowest population variance on Hard", "population_variance", ["hard"], all_below),
        (
            "has less tail risk (here: deliveries in the worst tenth of episodes)",
            "worst_tenth",
            TASKS,
            all_above,
        ),
    ):
        gaps = against(measure, ADAPTIVE, tasks, full)
        yield f"ADAPTIVE {claim}", _listed(gaps, "+.1f"), rule(gaps.values())

    pairs = [(task, pair) for task in TASKS for pair in results.pairs(task, half)]
    gains = {f"{task.title()}, {' over '.join(pair)}": results.gain(task, pair, half) for task, pair in pairs}
    # Any one of six differences would refute this claim, so their intervals are widened (Bonferroni).
    wide = [results.difference("deliveries", task, pair, half, 1 - 0.05 / len(pairs)) for task, pair in pairs]
    alike = _verdict(
        (gain.within(MARGIN) for gain in gains.values()), (d.above(0) or d.below(0) for d in wide)
    )
    yield "The modes are alike at 5M (section 3.4)", _listed(gains, "+.0%"), alike
    gaps = against("deliveries", ON, TASKS, half)
    yield "ALWAYS_ON is worst at 5M (section 1.1)", _listed(gaps, "+.1f"), all_below(gaps.values())

    claim = "On Hard, every timing is within 15% of their mean"
    if ("hard", ADAPTIVE) in results.timings and full == results.steps:
        gains = results.timing_gains("hard", ADAPTIVE)
        outside = (gain.above(MARGIN) or gain.below(-MARGIN) for gain in gains.values())
        yield (
            claim,
            _listed(gains, "+.1%"),
            _verdict((gain.within(MARGIN) for gain in gains.values()), outside),
        )
    else:
        yield claim, "not run: see `deliberate rl timing`", OPEN


def _evaluated_near(results: Results, nominal: int) -> int | None:
    """Training stops at a whole update, which is a little short of the steps asked for."""
    near = [steps for _, _, steps in results.cells if 0.97 * nominal <= steps <= nominal]
    whole = (steps for steps in near if all(results.modes(task, steps) == list(MODES) for task in TASKS))
    return max(whole, default=None)


def _listed(estimates: dict[str, Estimate], spec: str) -> str:
    return "; ".join(f"{name}: {estimate.text(spec)}" for name, estimate in estimates.items())
