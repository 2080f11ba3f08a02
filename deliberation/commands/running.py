"""Running an experiment. The engine cannot score or estimate, so it is handed the way to look at results."""

from dataclasses import asdict, replace
from pathlib import Path

from ..engine.runner import Invocation, run_experiment
from ..settings.settings import Settings
from ..store.facts import Facts, read_facts
from ..store.stopping import StoppingRule
from ..text import Notify


def run_settings(settings: Settings, notify: Notify, progress: bool) -> Invocation:
    return run_experiment(settings, notify, progress, _look)


def standing(facts: Facts) -> list[str]:
    """Where an experiment stands with its rule, if it has one. Only then is pandas loaded."""
    if not facts.design.stopping:
        return []
    from ..analysis.estimates.stopping import standing_words
    from .library import analysis_of

    return [standing_words(rule) for rule in analysis_of([facts])._stopping]


def _look(folder: Path, rule: StoppingRule) -> tuple[bool, str]:
    from ..analysis.estimates.stopping import answer_words, is_settled
    from .library import analysis_of

    facts = read_facts(folder)
    [row] = analysis_of([replace(facts, design=replace(facts.design, stopping=rule))])._stopping
    return is_settled(row["answers"]), answer_words(row["answers"], asdict(rule.question))
