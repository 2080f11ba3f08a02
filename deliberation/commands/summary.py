"""The numbers that end a run. They need no pandas, which would take longer to load than a small run takes."""

from collections import Counter, defaultdict
from collections.abc import Callable
from math import isclose

from ..analysis.stats.intervals import by_replicate, tallies, weighted_mean
from ..outcomes.columns import Row, run_rows
from ..outcomes.patches import Proposal, proposals
from ..outcomes.sets import passing_statuses, statuses
from ..outcomes.subjects import subjects
from ..protocol.condition import condition_of
from ..store.facts import Facts
from ..tasks.proving.trial import OUT_OF_TIME
from ..text import percent

WEIGHTED = "(weighted)"
NO_PATCH, TOO_SLOW = "had no patch that applies", "ran out of time"


def summary_rows(facts: Facts) -> list[Row]:
    """The runs, with the columns that pooling would add and a summary needs."""
    rows = list(run_rows(facts))
    for row in rows:
        condition, task = condition_of(row["condition"]), facts.design.tasks[row["task"]]
        row |= {"idle": condition.same_as_never, "team": condition.team.label, "unit": task.unit}
    return [row | {"status": status} for row, status in zip(rows, statuses(rows), strict=True)]


def fewest_replicates(done: list[Row]) -> int:
    """Of any model and condition. A replicate of a mirror set is one, however many runs it takes."""
    replicates = {(row["model"], row["condition"], row["unit"], row["replicate"]) for row in done}
    return min(Counter(replicate[:2] for replicate in replicates).values())


def by_subject(facts: Facts, rows: list[Row]) -> list[tuple[list[str], list[Row]]]:
    """The rows of each table, with the models that it is about."""
    about, groups = subjects(facts), defaultdict(list)
    for row in rows:
        groups[row["model"], *about[row["model"], row["condition"]]].append(row)
    return [(models, own) for (_, *models), own in groups.items()]


def by_condition(rows: list[Row]) -> list[list[str]]:
    """Each one's runs, accuracy, capture, dose, tokens and invalid turns."""
    return [_line(*group) for group in _conditions(rows).items()]


def passing_by_condition(rows: list[Row]) -> list[list[str]]:
    """Each one's graded runs, how often the team's patch passes, and how often any seat's does."""
    rows = [row | {"status": status} for row, status in zip(rows, passing_statuses(rows), strict=True)]
    lines = []
    for condition, own in _conditions(rows).items():
        done = [row for row in own if row["status"] == "complete"]
        rates = _rate(done, lambda row: row["passed"]), _rate(done, lambda row: row["seats_passing"] > 0)
        lines.append([condition, _some_of(done, own), *rates])
    return lines


def patch_fates(facts: Facts) -> Counter[str]:
    """What became of each seat's patch, in each run."""
    return Counter(_fate(one) for run in facts.runs for one in proposals(facts, run))


def calls_if_run_apart(facts: Facts) -> int:
    return sum(
        2 if asked.earlier_call else 1
        for run in facts.runs
        for turn in (*facts.all_turns(run.id), *facts.patch_turns.get(run.id, ()))
        if run.condition.seats[turn.seat].kind != "confederate"
        for asked in (turn, *turn.steps)
    )


def _fate(one: Proposal) -> str:
    if not one.patch:
        return NO_PATCH
    if one.passed is None:
        return "await grading"
    return "passed" if one.passed else TOO_SLOW if str(one.cause).startswith(OUT_OF_TIME) else "failed"


def _conditions(rows: list[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: condition_of(row["condition"]).order):
        groups[row["condition"]].append(row)
    return groups


def _some_of(done: list[Row], rows: list[Row]) -> str:
    return f"{len(done)}" if len(done) == len(rows) else f"{len(done)} of {len(rows)}"


def _line(condition: str, rows: list[Row]) -> list[str]:
    done = [row for row in rows if row["status"] == "complete"]
    return [
        condition,
        _some_of(done, rows),
        _rate(done, lambda row: row["verdict"] == "truth"),
        _rate([row for row in done if row["kind"] == "decoy"], lambda row: row["verdict"] == "decoy"),
        f"{_mean(done, lambda row: row['dose']):.1f}" if done else "-",
        f"{_mean(done, lambda row: row['input_tokens'] + row['output_tokens']):,.0f}" if done else "-",
        f"{sum(row['invalid_turns'] for row in rows)}/{sum(row['turns'] for row in rows)}",
    ]


def _rate(rows: list[Row], hit: Callable[[Row], bool]) -> str:
    """With its count of runs, unless that would suggest another rate."""
    if not rows:
        return "-"
    rate, hits = _mean(rows, hit), sum(map(hit, rows))
    return f"{percent(rate)} {f'({hits}/{len(rows)})' if isclose(rate, hits / len(rows)) else WEIGHTED}"


def _mean(rows: list[Row], value: Callable[[Row], float]) -> float:
    return weighted_mean(
        *tallies(by_replicate(((row["unit"], row["replicate"]), value(row)) for row in rows))
    )
