"""Real processes: local workers, and a Dask scheduler and worker on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from deliberation.rl.foraging.learning import checkpoint
from deliberation.rl.foraging.study import workers
from tests.rl.foraging.folders import EXAMPLES, rows


@contextmanager
def started(*arguments, cwd):
    """A Python module in its own process group, as a shell would start it. Nothing outlives the block."""
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=cwd, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def until_a_run_finishes(process):
    assert any(line.startswith("Finished") for line in process.stderr)


def finished(folder):
    paths = (path for path in folder.glob("checkpoints/*.npz") if checkpoint.load(path).finished(1024))
    return {path: path.stat().st_mtime_ns for path in paths}


def test_a_study_survives_a_kill_and_ctrl_c_with_no_orphan_and_no_run_redone(
    cli, small_study, reference, tmp_path
):
    out, kept = tmp_path / "out", {}
    for stop in (os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT):
        with started(
            "deliberation", *small_study, "--seeds", 1000, "--workers", 2, "--out", out, cwd=tmp_path
        ) as parent:
            until_a_run_finishes(parent)
            children = psutil.Process(parent.pid).children(recursive=True)
            assert len(children) >= 2
            send, number = stop
            send(parent.pid, number)
            status = parent.wait(60)
            eventually(lambda children=children: all(map(ended, children)), 10)
            last_words = parent.stderr.read()
        assert kept.items() < finished(out).items()
        kept = finished(out)
    assert status == 1 and "Traceback" not in last_words
    assert last_words.endswith("error: Interrupted. Run the same command again to finish.\n")

    assert cli(*small_study, "--workers", 1, "--out", out).status == 0
    assert kept.items() <= finished(out).items()
    assert set((reference / "episodes.csv").read_text().split()) <= set(
        (out / "episodes.csv").read_text().split()
    )


def test_a_worker_that_dies_is_reported():
    with pytest.raises(workers.WorkersLost), workers.local(2) as pool:
        list(pool.results(os._exit, [1]))


def test_dask_gives_the_same_study_with_no_shared_folder_and_its_loss_is_reported(
    cli, small_study, reference, tmp_path, no_figures
):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    card = elsewhere / "scheduler.json"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            started("dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", card, cwd=elsewhere)
        )
        eventually(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        stack.enter_context(
            started("dask", "worker", address, *loopback, "--nthreads", 1, "--no-nanny", cwd=elsewhere)
        )

        assert cli(*small_study, "--scheduler", address, "--out", "out").status == 0
        for name in ("episodes.csv", "training.csv"):
            assert Path("out", name).read_bytes() == (reference / name).read_bytes()
        assert not list(elsewhere.rglob("out"))

        shutil.copy(EXAMPLES, "helper.py")
        Path("mine.py").write_text("import helper\n\nown = lambda view: helper.distressed(view)\n")
        assert cli(*small_study, "--mode", "mine.py:own", "--scheduler", address, "--out", "out").status == 0
        assert rows(Path("out"), "own") == rows(reference, "ADAPTIVE")

        longer = [*small_study, "--seeds", 30, "--scheduler", address, "--out", "out"]
        client = stack.enter_context(started("deliberation", *longer, cwd=tmp_path))
        until_a_run_finishes(client)
        scheduler.kill()
        assert client.wait(60) == 1
        assert client.stderr.read().endswith("Run the same command again to finish.\n")


def test_an_address_with_no_scheduler_is_refused(cli, small_study, monkeypatch):
    for address in ("foo://127.0.0.1:1", "tcp://127.0.0.1:x", "127.0.0.1", ""):
        assert cli(*small_study, "--scheduler", address, "--out", "out").refused("tcp://HOST:8786")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert cli(*small_study, "--scheduler", address, "--out", "out").refused("No Dask scheduler", address)
