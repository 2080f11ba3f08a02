"""`deliberate power` on the screen."""

from ...analysis.estimates.units import Row
from ...analysis.stats.intervals import TASKS_AS_UNITS
from ...analysis.words.wording import team_words
from ...model_names import shown
from ...providers.prices import dollars
from ...text import count, percent
from ..terminal import console, say, table, text
from .money import dollar_range

SMALL_PILOT = 20  # replicates


def print_power(found: Row) -> None:
    baseline, effect, cost = found["baseline"], found["effect"], found["cost"]
    change = f"{'rise' if effect > 0 else 'fall'} from {baseline:.0%} to {baseline + effect:.0%}"
    say(f"SIMULATED: {found['power']:.0%} power to see {found['outcome']} {change}", "bold")
    _print_sizes(found["sizes"], bool(cost))
    if found["pilot"]:
        _paragraph(*_about_pilot(found["pilot"]))
    if cost:
        _paragraph(
            f"On {shown(cost['model'])}, {'in batches' if cost['batch'] else 'live'}, a replicate of one "
            f"task under the six usual policies costs {dollar_range(cost['dollars'])}.",
            f"Tokens a reply: {cost['tokens_a_reply']}.",
            f"To narrow that, give {'a pilot on this model' if found['pilot'] else '--pilot DIR'} or "
            "--reply-tokens N." * ("assumed" in cost["tokens_a_reply"]),
        )
    if found["budget"]:
        _print_budget(found["budget"], cost["dollars"][1], found["power"])


def _print_sizes(sizes: list[Row], priced: bool) -> None:
    lines = []
    for row in sizes:
        forked, apart = row["forked"], row["independent"]
        numbers = [
            f"{n:,}" if n else "-" for side in (forked, apart) for n in (side["replicates"], side["calls"])
        ]
        numbers[2:2] = [dollar_range(forked["dollars"]) if forked.get("dollars") else "-"] * priced
        ratio = f"{apart['calls'] / forked['calls']:.1f}x" if forked["calls"] and apart["calls"] else "-"
        lines.append([row["test"], row["tasks"], *numbers, ratio])
    headers = ["test", "tasks", "forked:\nreplicates", "calls", *["dollars"] * priced]
    console().print(table([*headers, "independent:\nreplicates", "calls", "saving"], lines))
    counts = [row["tasks"] for row in sizes]
    _paragraph(
        "Replicates are of each task. The slope runs NEVER, the three delays and ALWAYS.",
        "The contrast runs only NEVER and ALWAYS. Tests are two-sided, at 5%.",
        "Under six tasks, a size is for a result on these tasks." * (min(counts) < TASKS_AS_UNITS),
        "From six on, it is for a result on tasks like these." * (max(counts) >= TASKS_AS_UNITS),
        "A dash means that no number of replicates will do: add tasks." * any("-" in line for line in lines),
        "Real agents may pair better or worse than simulated ones.",
    )


def _about_pilot(pilot: Row) -> list[str]:
    rates = [
        f"{name} was {percent(pilot[name])}" for name in ("capture", "accuracy") if pilot[name] is not None
    ]
    return [
        f"The pilot is {team_words(pilot)}. Under NEVER, {' and '.join(rates)}, in "
        f"{count(pilot['n'], 'replicate')} over {count(pilot['tasks'], 'task')}.",
        "A mirror set counts as one task." * bool(pilot["sets"]),
        "So few replicates give only a rough rate." * (pilot["n"] < SMALL_PILOT),
        "The sizes are for a default team of three seats and five rounds." * (pilot["team"] != "default"),
    ]


def _print_budget(budget: Row, each: float, power: float) -> None:
    money, best, baselines = dollars(budget["dollars"]), budget["best"], budget["baselines"]
    buys = (
        f"{money} buys {count(budget['replicates'], 'replicate')} in all at the top of that range, and "
        f"{budget['replicates_at_best']:,} at the bottom."
    )
    if not budget["splits"]:
        _paragraph(buys, f"That is too few for those tasks: allow {dollars(each)} for each.")
        return
    say(f"\nSIMULATED: the smallest change that {money} finds with {power:.0%} power, in points", "bold")
    scopes = {"these": "on these tasks", "like_these": "on tasks\nlike these"}
    headers = [
        f"{name} from {percent(rate)}:\n{words}" if scope == "these" else words
        for name, rate in baselines.items()
        for scope, words in scopes.items()
    ]
    columns = [f"{name}_{scope}" for name in baselines for scope in scopes]
    lines = [
        [
            f"{row['tasks']:,}",
            f"{row['replicates']:,}",
            *(f"{row[one] * 100:+.0f}" if row[one] else "-" for one in columns),
        ]
        for row in budget["splits"]
    ]
    console().print(table(["tasks", "replicates", *headers], lines, left=0))
    _paragraph(
        buys,
        "The table takes the top, and tests the slope. A change is from NEVER to ALWAYS.",
        "A dash means that no change would be found so often, or that there are under six tasks."
        * any("-" in line for line in lines),
        "On these tasks only the total counts. On tasks like these, more tasks do more than more replicates.",
    )
    if best:
        say(
            f"\nOf these splits, run {count(best['tasks'], 'task')} with "
            f"--replicates {best['replicates']}, for {dollar_range(best['dollars'])}.",
            "bold",
        )
    else:
        say(
            f"\nAt the top price, {money} finds no change. Try a cheaper model, --batch or a pilot.",
            "bold",
        )


def _paragraph(*sentences: str) -> None:
    console().print(text("\n" + " ".join(filter(None, sentences))))
