"""The paper's claims and our readings of them, in words. Their tests are in estimates/claims.py."""

import pandas as pd

from ..estimates.claims import Check, Claim
from ..estimates.estimates import Estimates
from ..estimates.units import NOT_ENOUGH, TEAM, UNDECIDED, Row, frame, on
from ..stats.intervals import LIKE_THESE, THESE
from .phrases import doses_words, effect_words, more_needed, rate_words

CLAIMS = {  # by a claim's name: what the paper says, and how we read it
    "monotonic": (
        "Capture rises monotonically with dose",
        "The slope is above 0, and capture is not shown to fall from any dose to the next. As in the paper, "
        "a higher dose also starts earlier, so this can hold where the onset matters and the dose does not.",
    ),
    "steep": (
        "Each share adds 20 to 30 points of capture",
        "The slope over doses 0 to 3, where the paper's curve rises, lies from 20 to 30.",
    ),
    "saturates": ("Capture reaches 100% at three shares", "It is at least 90%."),
    "anchors": (
        "One share is enough to anchor",
        "A first share moves at least half of the seats that it shows a decoy, over what silence does.",
    ),
    "slow_correction": (
        "Correction takes four or five shares",
        "Of the seats on a decoy that are shown the truth, half first name it after share 4 or 5.",
    ),
    "errors_faster": (
        "Errors spread faster than corrections",
        "With as many seats on each, a first share moves more of them to a decoy than to the truth.",
    ),
    "sharing_suffices": (
        "Any sharing reaches 100% on standard tasks",
        "On standard tasks, every policy that may share is at least 90% accurate.",
    ),
    "gate_saves": (
        "ADAPTIVE shares 80% less at no loss",
        "On standard tasks it shares at least 70% less than ALWAYS, and loses less accuracy than the margin, "
        "which ALWAYS itself clears.",
    ),
}
AROUND = {  # by a check's name: the words before its estimate and after it. Any other check is not quoted
    "slope": ("", " points a share, over doses {doses}"),
    "capture": ("", ""),
    "excess": ("", " points"),
    "after_three": ("After three: ", ""),
    "after_five": ("After five: ", ""),
    "worst_policy": ("{condition}: ", ""),
    "saved": ("Shares saved: ", ""),
    "accuracy": ("Accuracy: ", " points"),
    "always": ("ALWAYS: ", ""),
}


def worded_claims(estimates: Estimates) -> pd.DataFrame:
    """A row for each model, team and claim, with its reading, and its estimate and verdict in each scope."""
    rows = [row | _words(row["tested"]) for row in estimates.claim_rows()]
    columns = [*TEAM, "claim", "reading", "estimate", "verdict", "estimate_like_these", "verdict_like_these"]
    needed = dict.fromkeys(["replicates_needed", "tasks_needed"], "Int64")
    return estimates.marked(frame(rows, [*columns, *needed, "sets"], []).astype(needed))


def verdict_words(claim: Row, scope: str) -> str:
    """A row of `worded_claims` as its verdict in one scope, the estimate, and what would settle it."""
    claim = on(scope, claim)
    if claim["verdict"] == NOT_ENOUGH:
        return f"{NOT_ENOUGH}."
    words = f"{claim['verdict']}. {claim['estimate']}."
    return f"{words} {more_needed(claim, scope)}" if claim["verdict"] == UNDECIDED else words


def _words(claim: Claim) -> Row:
    says, reading = CLAIMS[claim.name]
    return {
        "claim": says,
        "reading": reading,
        "estimate": _estimate_words(claim, THESE),
        "estimate_like_these": _estimate_words(claim, LIKE_THESE),
    }


def _estimate_words(claim: Claim, scope: str) -> str:
    if claim.verdict(scope) == NOT_ENOUGH:
        return NOT_ENOUGH
    parts = [_check_words(check, scope) for check in claim.checks if check.name in AROUND]
    if claim.falls(scope):
        parts.append("It falls at some dose")
    return ". ".join(parts)


def _check_words(check: Check, scope: str) -> str:
    doses = doses_words(check.row) if "doses" in check.row else ""
    before, after = (
        words.format(doses=doses, condition=check.row.get("condition")) for words in AROUND[check.name]
    )
    mean = check.mean.on(scope) if check.mean else None
    if not mean or mean.low is None:
        return before + NOT_ENOUGH
    in_words = effect_words if mean.limits[0] < 0 else rate_words
    return before + in_words({"mean": mean.value, "low": mean.low, "high": mean.high}, "mean") + after
