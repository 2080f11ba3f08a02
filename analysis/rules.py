"""Other ways to decide, scored again from the closing verdicts with no new call."""

import pandas as pd

RULES = {
    "majority": "a strict majority of the seats",
    "weighted": "a vote weighted by confidence",
    "confident": "the most confident seat",
}


def rescored(runs: pd.DataFrame, turns: pd.DataFrame, rule: str) -> pd.DataFrame:
    """`runs` under another rule. A seat that names `none` abstains, and a tie is no consensus."""
    closing = turns[(turns["round"] > turns["rounds"]) & (turns["outcome"] != "invalid")]
    votes = closing[closing["location"] != "none"].groupby(["id", "location", "outcome"])["confidence"]
    support = (votes.sum() if rule == "weighted" else votes.max()).round(9).reset_index()
    top = support[support["confidence"] == support.groupby("id")["confidence"].transform("max")]
    winners = top.drop_duplicates("id", keep=False).set_index("id")
    verdicts = runs["id"].map(winners["outcome"]).astype("str").fillna("no_consensus")
    return runs.assign(
        verdict=verdicts.where(runs["status"] == "complete"), location=runs["id"].map(winners["location"])
    )
