"""One invocation of an experiment, from its settings to what became of its runs, in stages if need be."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..cost.terms import spending_terms
from ..errors import ModelError
from ..planning.plan import (
    Plan,
    make_plan,
    register,
    require_same_decisions,
    stored_design,
    tell_of_added_runs,
)
from ..planning.until import looks_ahead, so_far, with_stopping
from ..providers.prices import dollars
from ..settings.experiment_file import require_usable, write_resolved
from ..settings.settings import Settings
from ..store import database
from ..store.design import Spending, has_gaps
from ..store.journal import Journal
from ..store.ledger import Bill, read_bill
from ..store.repairs import repair
from ..store.stopping import StoppingRule
from ..text import Notify, count
from .hopeless import explain
from .scheduler import Scheduler, supervise
from .tally import Tally

# Given a folder and its rule as of this look: whether the question is settled, and the answer in words.
Looker = Callable[[Path, StoppingRule], tuple[bool, str]]


def later_stages(
    plan: Plan, journal: Journal, spending: Spending, look: Looker, notify: Notify
) -> Iterator[Plan]:
    """Each is to be run before the next is asked for.

    A look waits until no run before it is unfinished, and is stored with the next stage's runs. So neither
    timing, nor a budget, nor an interruption can move the stop.
    """
    while looks_ahead(plan) and (rule := plan.design.stopping):
        if any(journal.status(run)[0] == "unfinished" for run in so_far(plan).runs()):
            return
        rule = replace(rule, looks=rule.looks + 1)
        settled, words = look(plan.settings.folder, rule)
        plan.design.stopping = rule = replace(rule, settled=settled)
        register(journal.db, so_far(plan), spending)
        if not rule.is_over:
            notify(
                f"look {rule.looks} of {len(rule.sizes)}, at {count(rule.last_size, 'replicate')}. {words}"
            )
            yield replace(plan, stage=range(rule.last_size, rule.next_size))


@dataclass(frozen=True)
class Outcome:
    tally: Tally
    incomplete: Counter[tuple[str, str | None]]  # of the runs asked for, by status and cause
    stopped_by: ModelError | KeyboardInterrupt | None
    bill: Bill
    out_of_budget: bool
    has_gaps: bool  # then `run DIR` would add runs
    no_valid_turn: bool = False  # of some model that has had turns


def run_experiment(settings: Settings, notify: Notify, progress: bool, look: Looker | None = None) -> Outcome:
    """Without `look`, an experiment that is to stop early goes no further than its next look."""
    folder = settings.folder
    require_usable(folder)
    if not (folder / database.FILE).exists():
        # So that bad input leaves no empty folder behind.
        with_stopping(make_plan(settings, None, lambda _: None), None, lambda _: None)
        spending_terms(settings, None, lambda _: None)
    with database.writing(folder) as db:
        stored, journal, tally = stored_design(db), Journal(db), Tally()
        whole = with_stopping(make_plan(settings, stored, notify), journal if stored else None, notify)
        plan = so_far(whole)
        terms = spending_terms(settings, db, notify)
        require_same_decisions(plan, journal)
        tell_of_added_runs(plan, journal, notify)
        repair(journal, plan.more_room, notify)
        register(db, plan, terms.spending)
        write_resolved(db, folder)
        later = later_stages(whole, journal, terms.spending, look, tally.notes.append) if look else iter(())
        scheduler = Scheduler(plan, terms, journal, tally, later)
        stopped_by: ModelError | KeyboardInterrupt | None = None
        try:
            if tally.runs_ended < tally.runs or looks_ahead(plan):
                supervise(scheduler, notify, progress)
        except (ModelError, KeyboardInterrupt) as error:
            stopped_by = error
        finally:
            settings.plugins.remember_as_used()
        for note in tally.notes:
            notify(note)
        no_valid_turn = False
        for spec in settings.all_specs:
            if not stopped_by and (failure := journal.only_failure(spec.name)):
                notify(f"{spec.name} has not had one valid turn. {explain(failure, spec.name, settings)}")
                no_valid_turn = True
            if len(names := journal.answered_by(spec.name)) > 1:
                notify(f"{spec.name} was answered by more than one model: {', '.join(names)}.")
        statuses = Counter(journal.status(run) for run in so_far(whole).runs())
        bill, gaps = read_bill(db, terms.prices), has_gaps(db)
    del statuses["complete", None]
    if scheduler.budget.reached:
        cap, left = dollars(scheduler.budget.cap), dollars(max(scheduler.budget.left, 0))
        notify(f"the budget of {cap} is reached: the next call could cost more than the {left} that is left.")
    return Outcome(tally, statuses, stopped_by, bill, scheduler.budget.reached, gaps, no_valid_turn)
