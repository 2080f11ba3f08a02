"""The commands of `make demo`, with simulated agents in place of its model."""

import shlex
import shutil
import subprocess

from benchmarks.reference import ROOT


def test_the_demo_runs_a_team_replays_it_and_ends_on_the_stored_study(cli, tmp_path):
    for folder in ("configs", "results/hidden-study"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    recipe = subprocess.check_output(["make", "--dry-run", "demo"], cwd=ROOT, text=True)
    run, replay, curve = (
        shlex.split(line)[1:] for line in recipe.splitlines() if line.startswith(".venv/bin/deliberate")
    )
    ran, replayed, drawn = cli(*run, "--model", "sim"), cli(*replay), cli(*curve)
    assert [ran.status, replayed.status, drawn.status] == [0, 0, 0], (ran, replayed, drawn)
    assert "Calls: 9 made now" in ran.out
    assert "The sample is 432 runs" in " ".join(drawn.out.split())
    assert (tmp_path / "results/demo-team/stored-study.png").read_bytes().startswith(b"\x89PNG")
