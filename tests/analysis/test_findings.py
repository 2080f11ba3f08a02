"""The sentences that open `curve` and the report."""

import pandas as pd
import pytest

import deliberation
from deliberation.analysis.words.findings import comparisons, findings
from deliberation.analysis.words.setting import setting
from tests.analysis.estimating import estimated

TWO = {"policies": ["never", "always"], "rounds": 1}


def after_a_share(before, after, replicates=99):
    return lambda request: after if request.peers and request.run.replicate < replicates else before


@pytest.mark.parametrize(
    ("say", "capture", "accuracy"),
    [
        (after_a_share("T", "D"), "led more teams to the decoy", "made teams right less often"),
        (after_a_share("D", "T"), "led fewer teams to the decoy", "made teams right more often"),
        (after_a_share("T", "D", replicates=2), "was not shown to lead", "was not shown to make"),
    ],
)
def test_only_an_interval_that_leaves_zero_out_is_worded_as_an_effect(scripted, say, capture, accuracy):
    analysis = estimated(scripted(say, replicates=8, **TWO))
    [found], [slope] = findings(analysis), analysis.slopes("capture").to_dict("records")
    assert found.headline.startswith(f"More sharing {capture}")
    assert found.evidence[1].startswith(f"More sharing {accuracy}")
    holds_zero = slope["low"] < 0 < slope["high"]
    assert slope["slope"] and holds_zero == ("could be chance" in found.evidence[0]) == ("not" in capture)


@pytest.mark.parametrize(
    ("by_shares", "start"),
    [
        ("TDT", "On these tasks, some sharing led more teams to the decoy, and then more sharing led fewer"),
        ("DTD", "On these tasks, some sharing led fewer teams to the decoy, and then more sharing led more"),
        ("TDD", "More sharing led more teams"),
    ],
)
def test_a_curve_is_said_to_turn_only_if_its_middle_differs_from_both_ends(scripted, by_shares, start):
    def say(request):
        return by_shares[request.earlier_shares + bool(request.peers)]

    experiment = scripted(say, policies=["never", "fixed_delay_1", "always"], rounds=2, replicates=12)
    assert findings(estimated(experiment))[0].headline.startswith(start)


def test_with_no_trend_to_take_a_policy_is_set_against_silence(scripted):
    experiment = scripted(after_a_share("T", "D"), policies=["never", "window_1_1"], rounds=1, replicates=8)
    [found] = findings(estimated(experiment))
    assert found.headline == "Against never sharing, WINDOW_1_1 led more teams to the decoy on these tasks."
    assert found.evidence[0] == (
        "0% of teams that never shared ended on the decoy, against 100% of those under WINDOW_1_1."
    )


def test_one_run_is_no_finding_and_the_setting_is_that_of_the_runs(scripted):
    tasks = ["async-race", "tenant-settings"]
    analysis = estimated(scripted(lambda request: "D", tasks=tasks, policies="never", teams="views=all"))
    assert findings(analysis)[0].headline == "There is not enough data to say what sharing does."
    told = " ".join(setting(analysis.runs))
    assert "3 simulated agents looked for the bug in each of 2 Python programs" in told
    assert "1 of the tasks also holds a decoy" in told and "only part" not in told


def test_the_setting_leaves_out_a_task_with_no_complete_run(scripted):
    experiment = scripted(lambda request: "D", tasks=["async-race", "tenant-settings"], policies="never")
    runs = estimated(experiment).runs.copy()
    runs.loc[runs["task"] == "tenant-settings", "status"] = "unfinished"
    told = " ".join(setting(runs))
    assert "looked for the bug in 1 Python program " in told and "The task also holds a decoy" in told


def test_a_difference_between_models_is_said_with_its_sign(scripted):
    def say(request):
        return "D" if request.run.model == "sim" else "T"

    experiment = scripted(say, models=["sim", "sim/doubt=0"], policies="never", rounds=0, replicates=8)
    [said] = comparisons(estimated(experiment))
    assert said.startswith("Between models, 2 of 2 comparisons showed a difference")
    assert "in capture, for sim/doubt=0.0 minus sim, under NEVER+rounds=0: -100.0 points" in said


def test_windows_give_the_cascades_and_claims_of_the_fixed_policies_that_they_equal(tmp_path):
    common = {"models": "sim", "rounds": 3, "replicates": 6, "progress": False}
    fixed = ["never", "always", "fixed_delay_1", "fixed_delay_2"]
    windows, named, both = (
        deliberation.analyse(deliberation.run(out=tmp_path / str(number), **common, **settings))
        for number, settings in enumerate(
            [{"windows": True}, {"policies": fixed}, {"windows": True, "policies": fixed}]
        )
    )
    assert named.flips()["chances"].iloc[0] and len(named.shares_needed())
    for table in ("flips", "shares_needed", "claims"):
        for other in (windows, both):
            pd.testing.assert_frame_equal(getattr(other, table)(), getattr(named, table)())
