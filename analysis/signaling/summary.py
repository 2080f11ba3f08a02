"""How the seeds of one game ended."""

import pandas as pd

from ..stats.intervals import Interval, clopper_pearson

READOUTS = {
    "expected_success": "Expected success",
    "success_last_50": "Success, last 50",
    "best_so_far": "Best so far",
    "entropy_bits": "Protocol entropy",
    "mutual_information_bits": "Mutual information",
}
OUTCOMES = {
    "perfect": "every concept gets through",
    "capped": "the best that so few symbols allow",
    "pooling": "stuck with concepts sharing a symbol",
    "misread": "stuck with a symbol misread",
    "unsettled": "short of the ceiling, but not stuck",
}
QUANTILES = {"min": 0, "5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95, "max": 1}


def distribution(seeds: pd.DataFrame) -> pd.DataFrame:
    """A row for each readout: its mean, then its quantiles."""
    values = seeds[list(READOUTS)]
    return pd.DataFrame({"mean": values.mean()} | {name: values.quantile(q) for name, q in QUANTILES.items()})


def shares(seeds: pd.DataFrame) -> dict[str, Interval]:
    """The share of seeds with each outcome that this game allows. Seeds are independent."""
    impossible = "capped" if seeds["ceiling"].iloc[0] == 1 else "perfect"
    return {
        outcome: clopper_pearson(int((seeds["outcome"] == outcome).sum()), len(seeds))
        for outcome in OUTCOMES
        if outcome != impossible
    }


def percent(share: float, digits: int = 1) -> str:
    return "-" if pd.isna(share) else f"{share:.{digits}%}"


def show(readout: str, value: float) -> str:
    return f"{value:.2f}" if readout.endswith("_bits") else percent(value)
