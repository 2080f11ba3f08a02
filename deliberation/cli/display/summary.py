"""The table that ends a run."""

import shlex
from collections import Counter
from pathlib import Path

from ...analysis.words.setting import gaps
from ...commands.running import standing
from ...commands.summary import (
    NO_PATCH,
    WEIGHTED,
    by_condition,
    by_subject,
    calls_if_run_apart,
    fewest_replicates,
    patch_fates,
    summary_rows,
)
from ...engine.runner import Invocation
from ...model_names import is_simulated, mark_of, shown
from ...outcomes.sets import notes_on_part_sets
from ...store.facts import Facts
from ...text import count
from ..terminal import console, say, table, text
from .money import print_bill


def print_summary(facts: Facts, folder: Path, outcome: Invocation) -> None:
    rows = summary_rows(facts)
    for models, own in by_subject(facts, rows):
        units = {row["unit"]: "mirror set" if row["set"] else "task" for row in own}
        counts = " and ".join(count(n, noun) for noun, n in Counter(units.values()).items())
        where = ", ".join(sorted(units)) if len(units) <= 3 else counts
        say(f"{' and '.join(map(shown, models))} on {where}", "bold")
        headers = ["policy", "runs", "accuracy", "capture", "mean dose", "tokens/run", "invalid"]
        console().print(table(headers, lines := by_condition(own)))
        if any(cell.endswith(WEIGHTED) for line in lines for cell in line):
            say("A weighted rate is not a plain count of runs: it weighs tasks and sets as `curve` does.")
        if not any(map(is_simulated, models)) and any(row["simulated"] for row in own):
            say(f"Some of these seats are {mark_of(row['team'] for row in own)}.")
        say()

    spent, turns = facts.spent, [turn for turns in facts.turns.values() for turn in turns]
    alone = calls_if_run_apart(facts)
    saved = f" If they shared no calls, these runs would take {alone:,}." if alone > spent.calls else ""
    say(f"Calls: {outcome.tally.calls:,} made now, {spent.calls:,} stored.{saved}")
    cached = f" ({spent.cached_tokens:,} from a cache)" if spent.cached_tokens else ""
    say(f"Tokens spent: {spent.input_tokens:,} in{cached}, {spent.output_tokens:,} out.")
    print_bill(outcome.bill, outcome.tally.budget)
    causes = Counter(turn.cause for turn in turns if turn.cause)
    invalid = (
        f" Invalid: {', '.join(f'{n:,} {cause}' for cause, n in causes.most_common())}." if causes else ""
    )
    say(f"Valid turns: {len(turns) - causes.total():,} of {len(turns):,}.{invalid}")
    if fates := patch_fates(facts):
        say(f"Patches that apply: {fates.total() - fates[NO_PATCH]:,} of {fates.total():,}.")
    for line in gaps(rows) + notes_on_part_sets(rows):
        say(line)
    for line in standing(facts):
        console().print(text(line, "bold"))
    if complete := [row for row in rows if row["status"] == "complete"]:
        if (fewest := fewest_replicates(complete)) < 20 and not facts.design.stopping:
            size = count(fewest, "replicate" if any(row["set"] for row in complete) else "run")
            say(f"A small sample: {size} a policy. Add --replicates before you conclude.")
        fullest = max(complete, key=lambda row: row["dose"])["run"]
        say(f"\nReplay:  deliberate replay {shlex.join([str(folder), fullest])}")
        if facts.patch_turns.keys() - facts.grades.keys():
            say(f"Grade:   deliberate grade {shlex.quote(str(folder))}")
        say(f"Curve:   deliberate curve {shlex.quote(str(folder))}")
