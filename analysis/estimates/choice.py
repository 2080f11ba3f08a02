"""Which policy to use. It goes by accuracy, since a team that never agrees is never captured."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import pandas as pd

from ..stats.error_rate import ALPHA, Look, holm, is_significant
from ..stats.intervals import LIKE_THESE, THESE, Effect, Rate, growth_needed
from .paired import contrasts
from .units import (
    DIFFERENCE,
    NOT_ENOUGH,
    REPLICATE,
    SAMPLE,
    TEAM,
    UNDECIDED,
    Row,
    complete,
    frame,
    look_at,
    over_replicates,
    rate_of,
    records,
    sample,
    side_by_side,
)

MOST_FAILED = 0.1  # of the replicates
# The reasons for a choice, or for none, as the column `because` gives them.
MOST_ACCURATE, FEWEST_SHARES = "most accurate", "as accurate, with the fewest shares"
RARELY_RIGHT, TOO_MANY_FAILED = "rarely right", "too many runs failed"
OPEN = (UNDECIDED, RARELY_RIGHT)  # the reasons for no choice that a larger study might remove

Pair = tuple[str, str]
Choice = tuple[str | None, str]  # a policy, if any, and why


@dataclass(frozen=True)
class Contest:
    """The policies' accuracies, and each one's lead over each later one."""

    rates: dict[str, Rate]
    leads: dict[Pair, Effect]

    @classmethod
    def of(cls, right: pd.DataFrame, look: Look) -> Self:
        rates = {name: rate_of(right[name] == 1, look) for name in right.columns}
        leads = {
            (a, b): over_replicates(right[a] - right[b], DIFFERENCE, look) for a, b in combinations(rates, 2)
        }
        return cls(
            {name: rate.on(THESE) for name, rate in rates.items() if rate},
            {pair: lead.on(THESE) for pair, lead in leads.items() if lead},
        )

    def on(self, scope: str, growth: int = 1) -> "Contest":
        """The same contest in that scope, as a study `growth` times as large would have it."""
        return Contest(
            {name: rate.on(scope).times(growth) for name, rate in self.rates.items()},
            {pair: lead.on(scope).times(growth) for pair, lead in self.leads.items()},
        )

    @cached_property
    def wins(self) -> list[Pair]:
        """Each (winner, loser) that holds after Holm's correction over all pairs."""
        adjusted = holm([lead.p for lead in self.leads.values()])
        return [
            (one, other) if lead.value > 0 else (other, one)
            for ((one, other), lead), p in zip(self.leads.items(), adjusted, strict=True)
            if is_significant(p)
        ]

    @property
    def beaten(self) -> list[str]:
        return [name for name in self.rates if any(loser == name for _, loser in self.wins)]

    def choose(self, doses: "pd.Series[float]", margin: float) -> Choice:
        if not self.leads or any(lead.units < 2 for lead in self.leads.values()):
            return None, NOT_ENOUGH
        for name in self.rates:
            if sum(winner == name for winner, _ in self.wins) == len(self.rates) - 1:
                return name, MOST_ACCURATE
        if all(rate.lowest() <= margin for rate in self.rates.values()):
            return None, RARELY_RIGHT  # then any policy is within the margin, and that means nothing
        beaten = self.beaten
        for name in sorted(self.rates, key=lambda name: doses[name]):
            if name not in beaten and self._holds_up(name, margin):
                return name, FEWEST_SHARES
        return None, UNDECIDED

    def _holds_up(self, name: str, margin: float) -> bool:
        """Whether a policy is shown to lose less than the margin to every other.

        Any of the policies might pass by luck, so each gets a share of the error rate.
        """
        tail = ALPHA / len(self.rates)
        return all(
            (-lead.lowest(tail) if pair[0] == name else lead.highest(tail)) < margin
            for pair, lead in self.leads.items()
            if name in pair
        )


class Evidence:
    """What the choice for one model and team goes by.

    Only replicates that are complete under every policy count, so that all are judged on the same ones.
    """

    def __init__(self, key: Row, team: pd.DataFrame, margin: float) -> None:
        self.key, self.team, self.margin, self._look = key, team, margin, look_at(team)
        self.right = side_by_side(team, "accuracy").dropna()
        kind_of = dict(zip(team["task"], team["kind"], strict=True))
        self.kinds = self.right.index.get_level_values("task").map(kind_of)
        by_replicate = complete(team).groupby(["condition", *REPLICATE])["dose"].mean()
        self.doses = by_replicate.groupby("condition").mean()
        self._failed = (team["status"] == "failed").groupby([team[name] for name in REPLICATE]).max().mean()
        self.contest = Contest.of(self.right, self._look)

    @property
    def use(self) -> str | None:
        """The policy to use on these tasks, if the evidence can tell."""
        return self.choose(self.contest)[0]

    def choose(self, contest: Contest) -> Choice:
        """The contest's choice, unless too many runs failed or it loses on one kind of task."""
        use, because = contest.choose(self.doses, self.margin)
        if because != NOT_ENOUGH and self._failed > MOST_FAILED:
            return None, TOO_MANY_FAILED
        if not use or len(set(self.kinds)) < 2:
            return use, because
        # A mean over both kinds of task can hide a loss on one of them.
        for kind, wins in self._wins_by_kind.items():
            for winner, loser in wins:
                if loser == use:
                    return None, f"{winner} is more accurate than {use} on {kind} tasks"
        return use, because

    @cached_property
    def _wins_by_kind(self) -> dict[str, list[Pair]]:
        kinds = sorted(set(self.kinds))
        return {kind: Contest.of(self.right[self.kinds == kind], self._look).wins for kind in kinds}


def choices(teams: Iterable[Evidence]) -> pd.DataFrame:
    """For each model and team, the policy that the evidence supports, if any, and those that it rules out."""
    rows = [evidence.key | _choice(evidence) for evidence in teams]
    columns = [*TEAM, "use", "because", "accuracy", "beaten", "compared", *SAMPLE, "kinds", "unconfirmed"]
    columns += ["use_like_these", "because_like_these", "beaten_like_these"]
    needed = dict.fromkeys(["replicates_needed", "tasks_needed"], "Int64")
    return frame(rows, [*columns, *needed], ["accuracy"]).astype(needed)


def _choice(evidence: Evidence) -> Row:
    team, margin = evidence.team, evidence.margin
    contest, doses, size = evidence.contest, evidence.doses, sample(evidence.right.index)

    def needed(scope: str, because: str, now: float) -> int | None:
        if because not in OPEN:
            return None
        growth = growth_needed(lambda times: bool(contest.on(scope, times).choose(doses, margin)[0]))
        return round(growth * now) if growth else None

    wider = contest.on(LIKE_THESE)
    (use, because), (use_wider, because_wider) = evidence.choose(contest), evidence.choose(wider)
    return size | {
        "unit": "replicate",
        "use": use,
        "because": because,
        "accuracy": contest.rates[use].value if use else None,
        "beaten": contest.beaten,
        "compared": list(evidence.right.columns),
        "kinds": sorted(set(evidence.kinds)),
        "unconfirmed": _unconfirmed(team, contest.wins),
        "use_like_these": use_wider,
        "because_like_these": because_wider,
        "beaten_like_these": wider.beaten,
        "replicates_needed": needed(THESE, because, size["n"] / max(size["tasks"], 1)),
        "tasks_needed": needed(LIKE_THESE, because_wider, size["tasks"]),
    }


def _unconfirmed(team: pd.DataFrame, wins: list[Pair]) -> list[str]:
    """The policies that differ from NEVER in the table of contrasts, and not in the choice."""
    never = set(team.loc[team["policy"] == "NEVER", "condition"])
    return [
        row["condition"]
        for row in records(contrasts(team, "accuracy"))
        if is_significant(row["p_holm_these"])
        and not any(row["condition"] in pair and never & set(pair) for pair in wins)
    ]
