"""Every estimate that can be made from a set of runs, behind one object."""

from collections.abc import Callable, Sequence
from functools import cached_property

import pandas as pd

from ..errors import InputError
from ..model_names import MARKS
from .estimates import cascades, choice, paired, savings, seats, stopping, windows
from .estimates.claims import claims
from .estimates.rates import rates
from .estimates.units import SPLITS, TASK_REPLICATE, TEAM, Row, records
from .words.setting import gaps


class Analysis:
    """Make one with `deliberation.analyse`. Each method returns a DataFrame.

    Rates and differences are fractions. `low_these` and `high_these` bound a 95% interval on these tasks, and
    `low_like_these` and `high_like_these` one on tasks like them. `low` and `high` are the second with six
    tasks or more, and else the first. An estimate that the data cannot give is missing.

    `outcome` is "capture", over the decoy tasks, "accuracy", over all of them, or "passing", over the runs
    whose patches are graded.
    `by` splits an estimate by "task", that of the trace tasks by "depth", or that of the mirror sets by
    "set", "layout" or "buried".
    """

    def __init__(
        self,
        runs: pd.DataFrame,
        turns: Callable[[], pd.DataFrame],
        rule: str,
        margin: float,
        notes: Sequence[str] = (),
        stopping_rules: dict[int, Row] | None = None,
    ) -> None:
        """`stopping_rules` are by the number of the experiment."""
        self._stopping_rules = stopping_rules or {}
        self._stored, self._read_turns, self._pooling_notes = runs, turns, list(notes)
        self.rule, self.margin = rule, margin

    def __repr__(self) -> str:
        return f"<Analysis of {len(self._stored)} runs, by the {self.rule} rule>"

    @property
    def notes(self) -> list[str]:
        """What is left out of the estimates, or taken on trust, in words."""
        left_out = [windows.SCHEDULES_LEFT_OUT] * (len(self._runs) < len(self._stored))
        pooled = self._stored["experiment"].nunique() > 1
        basis = stopping.basis_words(self.rule, pooled)
        stops = [stopping.standing_words(rule) + basis * bool(rule["looks"]) for rule in self._stopping]
        return [*stops, *self._notes(self._runs), *left_out]

    def capture(self, *, by_task: bool = False, by: str | None = None) -> pd.DataFrame:
        """The curve: the fraction of teams that end on a decoy, by model and condition."""
        return rates(*_split(self._scored, "capture", by_task, by))

    def accuracy(self, *, by_task: bool = False, by: str | None = None) -> pd.DataFrame:
        """The fraction of teams that end on the truth, with their shares and tokens, by kind of task."""
        runs, outcome, keys = _split(self._scored, "accuracy", by_task, by)
        return rates(runs, outcome, ["kind", *keys])

    def passing(self, *, by_task: bool = False, by: str | None = None) -> pd.DataFrame:
        """The fraction of teams whose patch passes the tests. It has no rows until some patch is graded."""
        return rates(*_split(self._runs, "passing", by_task, by))

    def slopes(
        self, outcome: str = "capture", *, by_task: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """The change for each share, over NEVER, the fixed delays and ALWAYS."""
        return paired.slopes(*_split(self._compared, outcome, by_task, by))

    def contrasts(
        self, outcome: str = "capture", *, by_task: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Each condition minus its NEVER twin."""
        return paired.contrasts(*_split(self._compared, outcome, by_task, by))

    def models(
        self, outcome: str = "capture", *, by_task: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Each model minus each other, in each condition and in the slope."""
        return paired.between_models(*_split(self._compared, outcome, by_task, by))

    def windows(
        self, outcome: str = "capture", *, by_task: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Over windows, the change for each share at a fixed onset, and each round later at a fixed dose."""
        return windows.window_slopes(*_split(self._runs, outcome, by_task, by))

    def variations(
        self, outcome: str = "capture", *, by_task: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Each condition minus the same policy in a plainer team, and ADAPTIVE minus RANDOM."""
        return paired.variations(*_split(self._compared, outcome, by_task, by))

    def choice(self) -> pd.DataFrame:
        """The policy to use on these tasks, and on tasks like them, if the evidence can tell."""
        return self._marked(self._choices)

    def savings(self) -> pd.DataFrame:
        """What each policy saves against ALWAYS, with tests of no loss and of equivalence in accuracy."""
        return self._marked(savings.savings(self._compared, self.margin))

    def rounds(self) -> pd.DataFrame:
        """Capture round by round, by majority."""
        return self._marked(cascades.by_round(self._played))

    def flips(self) -> pd.DataFrame:
        """Moves toward the decoy and toward the truth, after a first share and in its silent twin."""
        return self._marked(cascades.flips(self._played))

    def shares_needed(self) -> pd.DataFrame:
        """The fraction of seats anchored, and corrected, after each number of shares."""
        return self._marked(cascades.shares_needed(self._played))

    def calibration(self) -> pd.DataFrame:
        """How often a seat is right, by its confidence."""
        return self._marked(seats.calibration(self._played))

    def lure(self) -> pd.DataFrame:
        """How often a seat that can see the decoy, or the truth, names it before any share."""
        table = seats.lure(self._turns.assign(model=self._turns["speaker"]))
        return table.assign(simulated=table["model"].astype(str).str.match(rf"({'|'.join(MARKS)})\b"))

    def claims(self) -> pd.DataFrame:
        """The paper's claims about model agents, each with this experiment's estimate and a verdict."""
        return self._marked(claims(windows.with_stand_ins(self._compared), self._played, self.margin))

    @property
    def _outcome(self) -> str:
        """What the curve shows."""
        return "capture" if (self._stored["kind"] == "decoy").any() else "accuracy"

    @cached_property
    def _curve(self) -> pd.DataFrame:
        return rates(self._runs, self._outcome)

    @cached_property
    def _choices(self) -> pd.DataFrame:
        return choice.choices(self._compared, self.margin)

    @cached_property
    def _stopping(self) -> list[Row]:
        """Each experiment's rule to stop, with the answers that its own runs give."""
        runs = _without_copies(self._stored)
        return [
            stopping.standing(runs[runs["experiment"] == number], rule)
            for number, rule in self._stopping_rules.items()
        ]

    def _notes(self, runs: pd.DataFrame) -> list[str]:
        return gaps(records(runs)) + self._pooling_notes

    def _by_rule(self, rule: str) -> "Analysis":
        if rule == self.rule:
            return self
        return Analysis(
            self._stored, self._read_turns, rule, self.margin, self._pooling_notes, self._stopping_rules
        )

    @cached_property
    def _runs(self) -> pd.DataFrame:
        return windows.without_many_schedules(self._scored)

    @cached_property
    def _scored(self) -> pd.DataFrame:
        return (
            self._stored if self.rule == "majority" else self._stored.assign(verdict=self._stored[self.rule])
        )

    @cached_property
    def _compared(self) -> pd.DataFrame:
        return _without_copies(self._runs)

    @cached_property
    def _turns(self) -> pd.DataFrame:
        about = ["id", *TEAM, *TASK_REPLICATE, "kind", "condition", "policy", "status", "rounds"]
        runs = windows.with_stand_ins(self._runs)
        return self._read_turns().merge(runs[[*about, "baseline", "heard_from", "looks"]], on="id")

    @cached_property
    def _played(self) -> pd.DataFrame:
        """A baseline is no team, and nothing spreads in it."""
        return self._turns[(self._turns["status"] == "complete") & ~self._turns["baseline"]]

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        simulated = pd.MultiIndex.from_frame(self._stored.loc[self._stored["simulated"], TEAM])
        return table.assign(simulated=pd.MultiIndex.from_frame(table[TEAM]).isin(simulated))


def _without_copies(runs: pd.DataFrame) -> pd.DataFrame:
    """A short run makes copies of NEVER out of other policies."""
    never = runs["policy"] == "NEVER"
    has_never = never.groupby([runs[name] for name in TEAM]).transform("max")
    return runs[never | ~(runs["idle"] & has_never)]


def _split(
    runs: pd.DataFrame, outcome: str, by_task: bool, by: str | None
) -> tuple[pd.DataFrame, str, list[str]]:
    """The runs that an estimate uses, its outcome, and the columns that split it."""
    if by_task not in (True, False):
        raise InputError(f"by_task is True or False, not {by_task!r}.")
    if by not in (None, *SPLITS):
        raise InputError(f"results cannot be split by {by!r}. Choose from: {', '.join(SPLITS)}.")
    keys = [name for name in SPLITS if name == by or (by_task and name == "task")]
    if "task" in keys:  # a task's own estimate needs no other task of its set
        own = {name: runs[name].replace("unmatched", "complete") for name in ("status", "passing_status")}
        runs = runs.assign(**own, unit=runs["task"])
    if by == "depth" and (runs := runs[runs["depth"].notna()]).empty:
        raise InputError('only trace tasks can be split by "depth", and none of these tasks is one.')
    if by not in (None, "task", "depth") and (runs := runs[runs["set"].notna()]).empty:
        raise InputError(f'only mirror sets can be split by "{by}", and none of these tasks is in one.')
    return runs, outcome, keys
