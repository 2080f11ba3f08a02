"""The table that ends a run, beside the curve."""

import subprocess
import sys

import pytest

import deliberation
from deliberation.tasks.catalog import find


def test_the_summary_weighs_tasks_as_the_curve_does(scripted, cli):
    tasks = [folder.name for folder in find("decoy")[:6]]

    def say(request):
        return "T" if request.run.task.name == tasks[0] else "D"

    scripted(say, tasks=tasks, policy="never", rounds=0)
    experiment = scripted(say, tasks=tasks[0], policy="never", rounds=0, replicates=20)
    out = cli(
        "run", "--model", "sim", "--task", tasks[0], "--policy", "never", "--rounds", 0, "--out", "out"
    ).out
    assert deliberation.analyse(experiment).capture()["rate"].item() == pytest.approx(5 / 6)
    assert "25 17% (weighted) 83% (weighted)" in " ".join(out.split()) and "as `curve` does" in out


@pytest.mark.parametrize(
    ("flags", "spared"), [([], {"scipy.special", "matplotlib"}), (["--dry-run"], {"pandas", "scipy"})]
)
def test_a_run_loads_nothing_for_intervals_and_a_dry_run_no_pandas(tmp_path, flags, spared):
    arguments = ["run", "--model", "sim", "--rounds", "1", "--out", str(tmp_path / "out"), *flags]
    code = (
        f"import sys; from deliberation.cli import main; assert main({arguments}) == 0; "
        f"assert not {spared} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_team_that_two_models_hold_no_seat_in_has_one_table_as_in_the_curve(cli):
    models = ["--model", "sim", "--model", "sim/doubt=0", "--team", "agents=1+model0=sim/skill=1"]
    out = cli("run", *models, "--policy", "never", "--rounds", 0, "--out", "out").out
    assert out.count("(simulated) on async-race") == len(deliberation.analyse("out").capture()) == 1
