"""What each of the report's smaller figures says under its panels, since it may be saved and shown alone."""

import pandas as pd

from ..estimates import Analysis
from ..setting import aliases, sample_words
from ..units import relevant
from ..windows import with_stand_ins
from ..wording import RULES, not_evidence

BARS = "Bars are 95% intervals on these tasks."


def accuracy(analysis: Analysis) -> list[str]:
    what = f"A dot is the fraction of teams that ended on the truth, by {RULES[analysis.rule]}."
    return _caption(analysis._runs, what, BARS)


def rounds(analysis: Analysis) -> list[str]:
    what = "A cell is the fraction of teams with a majority on a decoy. End is the closing verdict."
    return _caption(relevant(_of_teams(analysis), "capture"), what)


def shares_needed(analysis: Analysis) -> list[str]:
    what = (
        "With a share after every round: of the seats that could, those that have moved to a teammate's "
        "decoy (anchor), or from a decoy to a teammate's truth (correct)."
    )
    runs = relevant(with_stand_ins(_of_teams(analysis)), "capture")
    return _caption(runs[runs["policy"] == "ALWAYS"], what, BARS)


def calibration(analysis: Analysis) -> list[str]:
    what = "A point is one band of confidence, and the dashed line is perfect calibration."
    return _caption(_of_teams(analysis), what, BARS)


def _of_teams(analysis: Analysis) -> pd.DataFrame:
    return analysis._runs[~analysis._runs["baseline"]]


def _caption(runs: pd.DataFrame, *what: str) -> list[str]:
    return [*not_evidence(runs), *aliases(runs), *what, sample_words(runs)]
