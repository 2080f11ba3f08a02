"""What the main figures and the tables say in their captions, since each may be shown alone."""

from .estimates import Analysis
from .setting import aliases, sample_words
from .units import relevant
from .windows import on_the_grid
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
