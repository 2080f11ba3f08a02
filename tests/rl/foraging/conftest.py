import shutil

import pytest

from deliberation.analysis.foraging.words import METHOD
from deliberation.cli import main
from deliberation.commands.rl import foraging_report
from deliberation.rl.foraging.settings import preset
from deliberation.rl.foraging.study import jobs

# 256 steps an update. With a minibatch of one slot there is one width of minibatch, and so little to compile.
TINY = {
    "size": 9,
    "slots": 4,
    "ticks": 24,
    "gate_tick": 12,
    "nest_radius": 1,
    "start_population": 3,
    "start_energy": 14,
    "max_energy": 40,
    "delivery_energy": 15,
    "birth_threshold": 16,
    "child_energy": 8,
    "sources": 3,
    "stock": 3,
    "food_distance": 3,
    "worlds": 4,
    "rollout": 16,
    "hidden": 8,
    "epochs": 2,
    "minibatch": 1,
    "evaluate_every": 512,
    "evaluation_episodes": 6,
}


@pytest.fixture(scope="session")
def tiny():
    return preset("hard", TINY)


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "tiny.toml"
    path.write_text("".join(f"{name} = {value}\n" for name, value in TINY.items()))
    return path


@pytest.fixture(scope="session")
def small_study(config):
    """The arguments of a study of 3 modes x 2 seeds x 4 updates."""
    return ["rl", "study", "--task", "hard", "--seeds", "2", "--steps", "1024", "--config", str(config)]


@pytest.fixture(scope="session")
def reference(small_study, tmp_path_factory):
    """That study, made in one go in this process. Tests only read it."""
    folder = tmp_path_factory.mktemp("reference")
    assert main([*small_study, "--workers", "1", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def study(reference, tmp_path):
    return shutil.copytree(reference, tmp_path / "study")


@pytest.fixture
def no_figures(monkeypatch):
    bare = foraging_report.Report({}, [METHOD], {}, synopsis=None)
    monkeypatch.setattr(foraging_report, "summarise", lambda path: bare)


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(jobs, "advance", lambda *arguments, **named: pytest.fail("A job was run."))
