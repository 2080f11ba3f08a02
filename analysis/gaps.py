"""What is missing, unscored or taken on trust, in words. A run's summary uses it, so no pandas."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..text import count

BY_DESIGN = (
    "Trace tasks are built so that a share uncovers one hop, and a false lead comes before the truth. That "
    "design sets the curve's shape, so the shape does not confirm the paper."
)
REMARKS = {  # by what a condition's label holds
    "VOTE": "VOTE needs no majority: the location with the most votes wins.",
    "confederate=": "A confederate is scripted. The gate and the scores ignore it.",
    "peers=placebo": "Placebo peers are a separate silent team. The gate and the scores ignore them.",
}


def gaps(runs: Sequence[dict[str, Any]]) -> list[str]:
    notes, statuses = [], Counter(run["status"] for run in runs)
    if statuses["unfinished"] or statuses["failed"]:
        notes.append(
            f"Left out: {statuses['unfinished']:,} unfinished and {statuses['failed']:,} failed runs."
        )
    if statuses["unmatched"]:
        runs_left = count(statuses["unmatched"], "complete run")
        notes.append(
            f"Left out: {runs_left} of mirror sets, because another task of the set has no complete run in "
            "that replicate and condition."
        )
    done = [run for run in runs if run["status"] == "complete"]
    if invalid := sum(run["invalid_turns"] for run in done):
        turns = sum(run["turns"] for run in done)
        notes.append(f"{invalid:,} of {turns:,} turns were invalid, and count against a majority.")
    if unproved := dict.fromkeys(run["task"] for run in runs if run["unproved"]):
        notes.append(f"Unproved, so the labels are taken on trust: {', '.join(unproved)}.")
    if any(run["depth"] for run in runs):
        notes.append(BY_DESIGN)
    labels = {f"+{run['condition']}" for run in runs}
    notes += [remark for part, remark in REMARKS.items() if any(f"+{part}" in label for label in labels)]
    if idle := dict.fromkeys(run["condition"] for run in runs if run["idle"] and run["policy"] != "NEVER"):
        notes.append(f"With so few rounds these never share, and are the same as NEVER: {', '.join(idle)}.")
    return notes
