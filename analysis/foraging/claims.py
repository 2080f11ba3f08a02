"""The paper's RL claims and our controls' questions, and the fixed rule by which a study judges each."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import combinations

from ...text import count
from .intervals import USUAL, Confidence, Estimate
from .results import PAPER_MODES, Contrast, Results, millions
from .tables import Table

OPEN = "undecided"
MOST_SEEDS = 1000  # that `rl study` takes
MORE_SEEDS = (
    "A count of more seeds is for each mode. It is what would decide the matter if the means and spreads "
    "stayed as they are, so it is a rough guide."
)

Parts = Mapping[str, Contrast]
Test = Callable[[Estimate], bool]


def judge(
    parts: Parts,
    holds: Test,
    fails: Test,
    spec: str = "+.1f",
    words: tuple[str, str] = ("reproduced", "not reproduced"),
) -> tuple[str, str]:
    """The estimates as text, and the verdict. Every part must hold, but any one can refute the claim, so
    for that purpose their intervals are widened (Bonferroni)."""

    def verdict(seeds: int) -> str | None:
        widened = Confidence(1 - (1 - USUAL.level) / len(parts), seeds)
        if any(fails(part(widened)) for part in parts.values()):
            return words[1]
        return words[0] if all(holds(part(Confidence(seeds=seeds))) for part in parts.values()) else None

    estimates = {name: part() for name, part in parts.items()}
    text = "; ".join(f"{name} {estimate.text(spec)}".strip() for name, estimate in estimates.items())
    if decided := verdict(0):
        return text, decided
    counts = [estimate.seeds for estimate in estimates.values()]
    needed = bisect_left(range(MOST_SEEDS + 1), True, key=lambda seeds: verdict(seeds) is not None)
    if needed <= MOST_SEEDS:
        have = {n for n in counts if n > 1}
        where = f", to make at least {needed} in each comparison" if len(have) > 1 else ""
        return text, f"{OPEN}: needs about {count(needed - min(have), 'more seed')}{where}"
    if min(counts) < 2:
        return text, f"{OPEN}: needs {'more than one seed' if min(counts) else 'the runs that are missing'}"
    return text, f"{OPEN}: {MOST_SEEDS:,} seeds would not be enough"


OFF, ON, ADAPTIVE = PAPER_MODES
TASKS = ("easy", "hard")
READINGS = {10_000_000: "agent slots", 320_000_000: "world ticks"}  # what the paper's "10M steps" may count
MARGIN = 0.15  # the paper's own bound for timings that are alike, used here for modes too

positive, negative = partial(Estimate.above, bound=0), partial(Estimate.below, bound=0)
small = partial(Estimate.within, margin=MARGIN)


def differs(estimate: Estimate) -> bool:
    return positive(estimate) or negative(estimate)


def negligible(estimate: Estimate) -> bool:
    return small(estimate) and not differs(estimate)


def claims(results: Results) -> Table:
    """No rows unless the paper's modes were evaluated on Hard, at half and all of the paper's training."""
    rows = []
    for nominal, reading in READINGS.items():
        half, full = (_evaluated_near(results, steps) for steps in (nominal // 2, nominal))
        if half and full:
            rows += [[*row, f"{reading} ({millions(nominal)})"] for row in _claims(results, half, full)]
    return Table("The paper's claims", ["the paper", "here", "verdict", "steps read as"], rows, 4)


def controls(results: Results) -> Table:
    """What DELAYED and CURRICULUM show, by deliveries at the end of training."""
    questions: list[tuple[str, str, list[str], Test, Test]] = [
        ("Does the distress rule matter?", ADAPTIVE, ["DELAYED"], differs, negligible),
        ("Does a true curriculum help?", "CURRICULUM", [OFF, ON], positive, negative),
    ]
    rows, steps = [], results.steps
    for task in results.tasks:
        for question, mode, others, holds, fails in questions:
            if {mode, *others} <= set(results.modes(task, steps)):
                gains = {f"{mode} over {other}": results.gain(task, (mode, other), steps) for other in others}
                answer = judge(gains, holds, fails, "+.0%", words=("yes", "no"))
                rows.append([question, *answer, f"{task.title()}, {millions(steps)}"])
    return Table("The controls", ["question", "here", "answer", "task and steps"], rows, 4)


def _claims(results: Results, half: int, full: int) -> Iterator[tuple[str, str, str]]:
    def gaps(measure: str, mode: str = ADAPTIVE, tasks: Iterable[str] = TASKS, steps: int = full) -> Parts:
        return {
            f"{task.title()}, against {other}": results.difference(measure, task, (mode, other), steps)
            for task in tasks
            for other in PAPER_MODES
            if other != mode
        }

    for task, paper in zip(TASKS, (44, 51), strict=True):
        ours = results.estimate("deliveries", task, ADAPTIVE, full).text()
        yield f"ADAPTIVE delivers {paper} on {task.title()}", ours, f"{OPEN}: our presets set the scale"
    for other, claimed in ((OFF, 0.19), (ON, 0.34)):
        gain = {"": results.gain("hard", (ADAPTIVE, other), full)}
        claim = f"ADAPTIVE delivers {claimed:.0%} more than {other} on Hard"
        yield claim, *judge(gain, positive, partial(Estimate.below, bound=claimed), "+.0%")
    yield "ADAPTIVE delivers most", *judge(gaps("deliveries"), positive, negative)
    yield "ADAPTIVE has the highest final population", *judge(gaps("population"), positive, negative)
    variances = gaps("population_variance", tasks=["hard"])
    yield "ADAPTIVE has the lowest population variance on Hard", *judge(variances, negative, positive)
    claim = "ADAPTIVE has less tail risk (here: deliveries in the worst tenth of episodes)"
    yield claim, *judge(gaps("worst_tenth"), positive, negative)

    gains = {
        f"{task.title()}, {later} over {earlier}": results.gain(task, (later, earlier), half)
        for task in TASKS
        for earlier, later in combinations(PAPER_MODES, 2)
    }
    claim = "The modes are alike at 5M (section 3.4)"
    yield claim, *judge(gains, small, differs, "+.0%")
    claim = "ALWAYS_ON is worst at 5M (section 1.1)"
    yield claim, *judge(gaps("deliveries", ON, steps=half), negative, positive)

    claim = "Every timing is within 15% of their mean on Hard (here: of policies trained as ADAPTIVE)"
    if ("hard", ADAPTIVE) in results.timings and full == results.steps:
        timings = map(str, results.timings["hard", ADAPTIVE])
        gains = {f"{when}:": results.timing_gain("hard", ADAPTIVE, when) for when in timings}
        yield claim, *judge(gains, small, lambda gain: gain.above(MARGIN) or gain.below(-MARGIN), "+.1%")
    else:
        yield claim, "not run: see `deliberate rl timing`", OPEN


def _evaluated_near(results: Results, nominal: int) -> int | None:
    """Training stops at a whole update, which is a little short of the steps asked for."""
    near = [steps for _, _, steps in results.cells if 0.97 * nominal <= steps <= nominal]
    whole = (steps for steps in near if set(PAPER_MODES) <= set(results.modes("hard", steps)))
    return max(whole, default=None)
