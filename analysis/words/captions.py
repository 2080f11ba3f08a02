"""What each figure and table says in its caption, since it may be saved and shown alone."""

import pandas as pd

from ..analysis import Analysis
from ..estimates.units import relevant
from ..estimates.windows import on_the_grid, with_stand_ins
from .setting import aliases, sample_words
from .wording import RULES, caveats, not_evidence


def notes_on(analysis: Analysis) -> list[str]:
    """The curve's caption."""
    runs = relevant(analysis._runs, analysis._outcome)
    return aliases(runs) + caveats(analysis._curve) + analysis._notes(runs) + _rule(analysis)


def notes_on_windows(analysis: Analysis) -> list[str]:
    """The heat map's caption."""
    runs = on_the_grid(analysis._runs)
    method = "Slopes are taken within a replicate, with 95% intervals on these tasks."
    notes = [*not_evidence(runs), *aliases(runs), sample_words(runs), method]
    return notes + analysis._notes(runs) + _rule(analysis)


def notes_on_passing(analysis: Analysis) -> list[str]:
    """The caption of the curve of passing patches."""
    chosen = "A team's patch is chosen by its seats' closing verdicts, without the tests."
    runs = relevant(analysis._runs, "passing")
    return [*aliases(runs), *caveats(analysis.passing()), chosen, *analysis._notes(runs)]


def notes_on_tables(analysis: Analysis) -> list[str]:
    """What a table's caption must say when it stands alone."""
    runs = analysis._runs
    return not_evidence(runs) + aliases(runs) + analysis.notes + _rule(analysis)


def _rule(analysis: Analysis) -> list[str]:
    return [f"Teams decide by {RULES[analysis.rule]}."] * (analysis.rule != "majority")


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
