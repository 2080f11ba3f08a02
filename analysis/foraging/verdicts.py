"""The fixed rule by which intervals give a verdict, and how many more seeds an undecided one needs."""

from bisect import bisect_left
from collections.abc import Callable, Mapping

from ...text import count
from .intervals import USUAL, Confidence, Estimate
from .results import Contrast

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
