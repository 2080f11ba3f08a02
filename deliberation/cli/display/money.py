"""Money on the screen: a dry run's table, and the bill that ends a run."""

from collections.abc import Sequence

from ...cost.dry_run import DryRun, ModelForecast
from ...cost.terms import how_to_state
from ...model_names import shown
from ...providers.names import provider_of
from ...providers.prices import dollars
from ...store.ledger import Bill
from ...text import count, percent
from ..terminal import console, say, table


def print_bill(bill: Bill, budget: float | None) -> None:
    if bill.spent or budget is not None:
        say(f"Spent: {dollars(bill.spent)}{'' if budget is None else f' of a budget of {dollars(budget)}'}.")
    ways = {"forking": bill.by_forking, "caching": bill.by_caching, "batching": bill.by_batching}
    if savings := [f"{dollars(saved)} by {way}" for way, saved in ways.items() if abs(saved) > 1e-9]:
        plain = bill.spent + bill.saved
        say(f"Saved: {', '.join(savings)}. With none of that, these runs would cost {dollars(plain)}.")
    _print_unsettled(bill)
    for model, calls in bill.unpriced.items():
        if provider_of(model).address != "needed" or bill.spent:
            say(f"No price is known for the {count(calls, 'call')} of {model}. {how_to_state(model)}")


def print_dry_run(dry: DryRun) -> None:
    spending, bill = dry.terms.spending, dry.bill
    say(
        f"Dry run of {count(dry.runs, 'run')}{', in batches' if spending.batch else ''}. Nothing was sent.",
        "bold",
    )
    paid = [forecast for forecast in dry.forecasts if provider_of(forecast.model).paid]
    unpriced = [forecast.model for forecast in paid if forecast.dollars is None]
    total = [sum(forecast.dollars[end] for forecast in paid if forecast.dollars) for end in (0, 1)]
    rows = [_row(forecast, dry, forecast in paid) for forecast in dry.forecasts]
    unknown = unpriced or any(provider_of(forecast.model).spends_unseen for forecast in dry.forecasts)
    if len(rows) > 1:
        calls = [sum(forecast.calls[end] for forecast in dry.forecasts) for end in (0, 1)]
        rows.append(
            ["total", _span([f"{n:,}" for n in calls]), "unknown" if unknown else dollar_range(total), "", ""]
        )
    console().print(table(["model", "calls", "dollars", "tokens a reply", "$/M in, out"], rows))
    if bill.calls:
        say(f"Already stored, and not counted above: {count(bill.calls, 'call')}, for {dollars(bill.spent)}.")
    _print_unsettled(bill)
    for model in unpriced:
        say(f"No price is known for {model}. {how_to_state(model)}")
    if total[1]:
        hits = [sorted({percent(one.ends[end].hits) for one in paid}) for end in (0, 1)]
        if hits == [["100%"], ["0%"]]:
            say(
                "The low figure assumes that the cache always hits. The high one assumes that it saves "
                "nothing, and that ADAPTIVE runs fork early."
            )
        else:
            say(
                f"The low figure assumes that {' or '.join(hits[0])} of calls read the cache. The high one "
                f"assumes that {' or '.join(hits[1])} do, and that ADAPTIVE runs fork early."
            )
        if not all(forecast.measured for forecast in paid):
            say("Any reply that must be asked for again costs extra.")
        if any(forecast.dollars and "assumed" in forecast.basis for forecast in paid):
            say("To narrow the range, run one replicate first, or give --pilot DIR or --reply-tokens N.")
        if spending.budget is None:
            say("This is an estimate. For a cap, add --budget USD.")
        else:
            left = max(spending.budget - bill.spent - bill.lost, 0)
            verdict = "should" if left >= total[1] else "may not" if left >= total[0] else "will not"
            say(f"The budget has {dollars(left)} left, which {verdict} cover it.")


def price_of_schedules(rounds: int, dry: DryRun) -> str:
    calls = _span([f"{sum(one.calls[end] for one in dry.forecasts):,}" for end in (0, 1)])
    priced = [one.dollars for one in dry.forecasts if one.dollars]
    cost = f", for {dollar_range([sum(ends) for ends in zip(*priced, strict=True)])}" if priced else ""
    return (
        f"{rounds} rounds have {2**rounds:,} schedules, and each round doubles the price. This will make "
        f"{calls} calls{cost}. Ctrl-C stops it, and loses nothing."
    )


def _row(forecast: ModelForecast, dry: DryRun, paid: bool) -> list[str]:
    row = [shown(forecast.model), _span([f"{calls:,}" for calls in forecast.calls])]
    if forecast.dollars is None:
        return [*row, "unknown" if paid or provider_of(forecast.model).spends_unseen else "free", "", ""]
    price = dry.terms.prices[forecast.model]
    return [*row, dollar_range(forecast.dollars), forecast.basis, f"{price.input:g}, {price.output:g}"]


def _print_unsettled(bill: Bill) -> None:
    if bill.batched_calls:
        most = f", for at most {dollars(bill.in_batches)}" if bill.in_batches else ""
        say(f"In open batches: {count(bill.batched_calls, 'call')}{most}.")
    if bill.lost:
        say(
            f"Perhaps billed too: at most {dollars(bill.lost)}, for {count(bill.lost_calls, 'call')} whose "
            "reply was lost. A budget counts it."
        )


def dollar_range(ends: Sequence[float]) -> str:
    return _span([dollars(end) for end in ends])


def _span(ends: Sequence[str]) -> str:
    return " to ".join(dict.fromkeys(ends))
