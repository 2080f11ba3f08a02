"""The `rl` commands in a new process, set up as a user's is: with JAX's own settings, or with no JAX."""

import os
import subprocess
import sys

import pandas as pd
import pytest

HIDE_JAX = "import sys; sys.modules.update(jax=None, optax=None)"


def deliberate(*arguments, cwd, first="pass"):
    program = f"{first}; from deliberation.cli import main; raise SystemExit(main({[*map(str, arguments)]}))"
    for_tests_only = {"XLA_FLAGS", "JAX_DISABLE_MOST_OPTIMIZATIONS"}
    env = {name: value for name, value in os.environ.items() if name not in for_tests_only}
    return subprocess.run([sys.executable, "-c", program], cwd=cwd, env=env, capture_output=True, text=True)


def test_a_policy_trains_under_the_compiler_settings_that_users_have(config, tmp_path):
    arguments = "rl", "train", "--task", "hard", "--steps", 512, "--config", config, "--out", "out"
    done = deliberate(*arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(tmp_path / "out/training.csv")["steps"].max() == 512


@pytest.mark.parametrize(
    "command", ["train --out new", "study --out new --dry-run", "timing study", "watch study", "signal"]
)
def test_without_jax_a_command_that_needs_it_says_so(command, study, tmp_path):
    done = deliberate("rl", *command.split(), cwd=tmp_path, first=HIDE_JAX)
    assert done.returncode != 0
    assert "needs JAX" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("command", "made"), [("report study", "study/report.md"), ("signal --html game.html", "game.html")]
)
def test_without_jax_a_study_is_still_reported_and_the_page_written(command, made, study, tmp_path):
    (tmp_path / made).unlink(missing_ok=True)
    for figure in study.glob("*.png"):
        figure.unlink()
    done = deliberate("rl", *command.split(), cwd=tmp_path, first=HIDE_JAX)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / made).stat().st_size
