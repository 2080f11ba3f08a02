"""The paper's RL claims and our controls' questions, and the fixed rule by which a study judges each."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import combinations

from ...text import count
from ..estimates.units import UNDECIDED
from ..stats.seeds import USUAL, Confidence, Estimate
from ..words.tables import Table
from .results import ADAPTIVE, OFF, ON, PAPER_MODES, Contrast, Results, millions

MOST_SEEDS = 1000  # that `rl study` takes
TASKS = ("easy", "hard")
READINGS = {10_000_000: "agent slots", 320_000_000: "world ticks"}  # what the paper's "10M steps" may count
MARGIN = 0.15  # the paper's own bound for timings that are alike, used here for modes too
MORE_SEEDS = (
    "A count of more seeds is for each mode. It is what would decide the matter if the means and spreads "
    "stayed as they are, so it is a rough guide."
)

Parts = Mapping[str, Contrast]
Test = Callable[[Estimate], bool]


def claims(results: Results) -> Table:
    """The paper's claims, each with this study's estimate and verdict.

    It has no rows unless the paper's modes were evaluated on Hard, at half and all of the paper's training.
    """
    rows = []
    for nominal, reading in READINGS.items():
        half, full = (_evaluated_near(results, steps) for steps in (nominal // 2, nominal))
        if half and full:
            rows += [[*row, f"{reading} ({millions(nominal)})"] for row in _claims(results, half, full)]
    return Table("The paper's claims", ["the paper", "here", "verdict", "steps read as"], rows, 4)


def controls(results: Results) -> Table:
    """What DELAYED and CURRICULUM show, by deliveries at the end of training."""
    questions: list[tuple[str, str, list[str], Test, Test]] = [
        ("Does the distress rule matter?", ADAPTIVE, ["DELAYED"], _differs, _negligible),
        ("Does a true curriculum help?", "CURRICULUM", [OFF, ON], _positive, _negative),
    ]
    rows, steps = [], results.steps
    for task in results.tasks:
        for question, mode, others, holds, fails in questions:
            if {mode, *others} <= set(results.modes(task, steps)):
                gains = {f"{mode} over {other}": results.gain(task, (mode, other), steps) for other in others}
                answer = judge(gains, holds, fails, "+.0%", words=("yes", "no"))
                rows.append([question, *answer, f"{task.title()}, {millions(steps)}"])
    return Table("The controls", ["question", "here", "answer", "task and steps"], rows, 4)


def judge(
    parts: Parts,
    holds: Test,
    fails: Test,
    spec: str = "+.1f",
    words: tuple[str, str] = ("reproduced", "not reproduced"),
) -> tuple[str, str]:
    """The estimates of a claim's parts as text, and the verdict on it.

    Every part must hold, but any one can refute the claim, so for that purpose their intervals are widened
    (Bonferroni).
    """

    yes, no = words

    def verdict(seeds: int) -> str | None:
        widened = Confidence(1 - (1 - USUAL.level) / len(parts), seeds)
        if any(fails(part(widened)) for part in parts.values()):
            return no
        return yes if all(holds(part(Confidence(seeds=seeds))) for part in parts.values()) else None

    estimates = {name: part() for name, part in parts.items()}
    text = "; ".join(f"{name} {estimate.text(spec)}".strip() for name, estimate in estimates.items())
    if decided := verdict(0):
        return text, decided
    counts = [estimate.seeds for estimate in estimates.values()]
    needed = bisect_left(range(MOST_SEEDS + 1), True, key=lambda seeds: verdict(seeds) is not None)
    if needed <= MOST_SEEDS:
        have = {n for n in counts if n > 1}
        where = f", to make at least {needed} in each comparison" if len(have) > 1 else ""
        return text, f"{UNDECIDED}: needs about {count(needed - min(have), 'more seed')}{where}"
    if min(counts) < 2:
        return (
            text,
            f"{UNDECIDED}: needs {'more than one seed' if min(counts) else 'the runs that are missing'}",
        )
    return text, f"{UNDECIDED}: {MOST_SEEDS:,} seeds would not be enough"


def _positive(estimate: Estimate) -> bool:
    return estimate.above(0)


def _negative(estimate: Estimate) -> bool:
    return estimate.below(0)


def _small(estimate: Estimate) -> bool:
    return estimate.within(MARGIN)


def _differs(estimate: Estimate) -> bool:
    return _positive(estimate) or _negative(estimate)


def _negligible(estimate: Estimate) -> bool:
    return _small(estimate) and not _differs(estimate)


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
        yield f"ADAPTIVE delivers {paper} on {task.title()}", ours, f"{UNDECIDED}: our presets set the scale"
    for other, claimed in ((OFF, 0.19), (ON, 0.34)):
        gain = {"": results.gain("hard", (ADAPTIVE, other), full)}
        claim = f"ADAPTIVE delivers {claimed:.0%} more than {other} on Hard"
        yield claim, *judge(gain, _positive, partial(Estimate.below, bound=claimed), "+.0%")
    yield "ADAPTIVE delivers most", *judge(gaps("deliveries"), _positive, _negative)
    yield "ADAPTIVE has the highest final population", *judge(gaps("population"), _positive, _negative)
    variances = gaps("population_variance", tasks=["hard"])
    yield "ADAPTIVE has the lowest population variance on Hard", *judge(variances, _negative, _positive)
    claim = "ADAPTIVE has less tail risk (here: deliveries in the worst tenth of episodes)"
    yield claim, *judge(gaps("worst_tenth"), _positive, _negative)

    gains = {
        f"{task.title()}, {later} over {earlier}": results.gain(task, (later, earlier), half)
        for task in TASKS
        for earlier, later in combinations(PAPER_MODES, 2)
    }
    claim = "The modes are alike at 5M (section 3.4)"
    yield claim, *judge(gains, _small, _differs, "+.0%")
    claim = "ALWAYS_ON is worst at 5M (section 1.1)"
    yield claim, *judge(gaps("deliveries", ON, steps=half), _negative, _positive)

    claim = "Every timing is within 15% of their mean on Hard (here: of policies trained as ADAPTIVE)"
    if ("hard", ADAPTIVE) in results.timings and full == results.steps:
        timings = map(str, results.timings["hard", ADAPTIVE])
        gains = {f"{when}:": results.timing_gain("hard", ADAPTIVE, when) for when in timings}
        yield claim, *judge(gains, _small, lambda gain: gain.above(MARGIN) or gain.below(-MARGIN), "+.1%")
    else:
        yield claim, "not run: see `deliberate rl timing`", UNDECIDED


def _evaluated_near(results: Results, nominal: int) -> int | None:
    """The evaluated steps just short of `nominal`, if any, since training stops at a whole update."""
    near = [steps for _, _, steps in results.cells if 0.97 * nominal <= steps <= nominal]
    whole = (steps for steps in near if set(PAPER_MODES) <= set(results.modes("hard", steps)))
    return max(whole, default=None)
