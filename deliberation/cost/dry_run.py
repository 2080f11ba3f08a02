"""`--dry-run`: the calls and dollars still to come, by model. It reads the folder and changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from ..errors import InputError
from ..planning.plan import make_plan, require_same_decisions, stored_design, tell_of_added_runs
from ..planning.until import so_far, with_stopping
from ..providers.names import provider_of
from ..settings.experiment_file import require_usable
from ..settings.settings import Settings
from ..store import database
from ..store.design import read_design
from ..store.journal import Journal
from ..store.ledger import Bill, keys_in_batches, read_bill
from ..store.repairs import repair
from ..store.usage import Measured, measure
from ..text import Notify
from .estimate import End, Estimator, assume
from .terms import Terms, spending_terms


@dataclass
class ModelForecast:
    """One model's. Each pair is a bottom and a top."""

    model: str
    ends: Sequence[End]
    basis: str  # the length of a reply, in words
    measured: bool
    calls: list[int] = field(default_factory=lambda: [0, 0])
    dollars: list[float] | None = None


@dataclass(frozen=True)
class DryRun:
    runs: int
    forecasts: list[ModelForecast]
    terms: Terms
    bill: Bill


def dry_run(
    settings: Settings, reply_tokens: int | None, notify: Notify, pilot: Path | None = None
) -> DryRun:
    """`pilot` is the folder of another experiment, whose calls show what these will be like."""
    require_usable(settings.folder)
    piloted = _from_pilot(pilot.expanduser(), settings, notify) if pilot else {}
    with database.scratch_copy(settings.folder) as db:
        stored = stored_design(db) if db else None
        plan, terms = make_plan(settings, stored, notify), spending_terms(settings, db, notify)
        journal = Journal(db) if db and stored else None
        plan = with_stopping(plan, journal, notify)
        if journal:
            require_same_decisions(plan, journal)
            tell_of_added_runs(so_far(plan), journal, notify)
            repair(journal, plan.more_room, notify)
        here = {
            spec.name: measure(db, spec.name, _batched(spec.name, settings))
            for spec in settings.all_specs
            if db
        }
        estimator = Estimator(plan, terms, journal, keys_in_batches(db) if db else ())
        found = forecasts(estimator, reply_tokens, piloted, here)
        return DryRun(len(plan), found, terms, read_bill(db, terms.prices) if db else Bill())


def forecasts(
    estimator: Estimator, stated: int | None, piloted: dict[str, Measured], here: dict[str, Measured | None]
) -> list[ModelForecast]:
    settings, by_model = estimator.plan.settings, {}
    for name in (spec.name for spec in settings.all_specs):
        measured, source = (
            (piloted[name], "in the pilot") if name in piloted else (here.get(name), "as stored")
        )
        bottom, top, basis = assume(measured, source, stated, settings.room_for(name))
        dollars = [0.0, 0.0] if name in estimator.terms.prices else None
        by_model[name] = ModelForecast(name, (bottom, top), basis, bool(measured), dollars=dollars)
    for group in estimator.plan.groups():
        positions = estimator.positions(group)
        for model, top_end in product(estimator.seated[group[0]], (False, True)):
            forecast = by_model[model]
            forecast.calls[top_end] += estimator.calls(positions, top_end)[model]
            if forecast.dollars:
                forecast.dollars[top_end] += estimator.cost(group, positions, model, forecast.ends[top_end])
    return list(by_model.values())


def _from_pilot(folder: Path, settings: Settings, notify: Notify) -> dict[str, Measured]:
    """By model. One model's replies say nothing of another's."""
    names = [spec.name for spec in settings.all_specs]
    with database.reading(folder) as db:
        found = {name: one for name in names if (one := measure(db, name, _batched(name, settings)))}
        design = read_design(db)
    if lacking := ", ".join(name for name in names if name not in found):
        problem = f"the pilot in {folder} has too few replies of {lacking} to go by."
        if not found:
            raise InputError(f"{problem} It was run on {', '.join(design.model_sources)}.")
        notify(problem)
    if design.sampling.effort != settings.effort:
        notify(
            f"the pilot was run with effort {design.sampling.effort or 'unset'}, and this has "
            f"{settings.effort or 'it unset'}, so replies may be far longer or shorter than the pilot's."
        )
    return found


def _batched(model: str, settings: Settings) -> bool:
    return settings.batch and provider_of(model).batches
