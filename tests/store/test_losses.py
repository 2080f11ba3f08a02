"""Whatever befalls a folder or a terminal, no paid call is lost, or paid for twice unannounced."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from deliberation.store.database import writing
from tests.helpers import sql, wait_until
from tests.killing import fork
from tests.server import error

SMALL = ("--policy", "never", "--rounds", 0)
STORE = Path("out/experiment.sqlite")


def files():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:50],
        lambda data: data[:8192],
        lambda data: b"\0" * len(data),
        lambda data: data[:4096] + b"x" * (len(data) - 4096),
    ],
    ids=["empty", "half a header", "cut short", "zeros", "overwritten"],
)
def test_a_damaged_store_keeps_its_log(run, cli, server, damage):
    run(*SMALL, out="live")
    with writing(Path("live")) as db:  # a copy taken now is what a kill leaves
        with db:
            db.execute("UPDATE calls SET detail = 'only in the log'")
        shutil.copytree("live", "out")
    STORE.write_bytes(damage(STORE.read_bytes()))
    before, server.requests = files(), 0
    assert before["experiment.sqlite-wal"]
    for command in (["export"], ["replay"], ["run"], ["run", "--dry-run"]):
        assert cli(*command, "out").refused("is damaged")
    assert run(*SMALL).refused("is damaged")
    assert (files(), server.requests) == (before, 0)


@pytest.mark.parametrize(
    ("lose", "cause"), [(Path.unlink, "is missing"), (lambda path: path.write_bytes(b""), "is empty")]
)
def test_a_folder_that_has_lost_its_store_is_not_paid_for_again(run, cli, server, lose, cause):
    run(*SMALL)
    lose(STORE)
    before = files()
    for result in (cli("run", "out"), cli("run", "out/experiment.toml"), run(*SMALL)):
        assert result.refused("experiment.sqlite", cause, "a new --out")
    assert (files(), server.requests, Path("results").exists()) == (before, 3, False)
    assert (cli("run", "out", "--out", "anew").status, server.requests) == (0, 6)


@pytest.mark.parametrize("signals", [[signal.SIGHUP, signal.SIGHUP], [signal.SIGINT]], ids=["hang-up", "tee"])
def test_calls_in_flight_are_stored_when_nobody_is_left_to_read_the_screen(cli, server, signals):
    server.latency = 1
    command = ("run", "--model", "claude-test", "--base-url", server.url, "--out", "out", *SMALL)
    with fork(*command) as process:
        wait_until(lambda: server.requests == 3)
        process.screen.close()
        for number in signals:
            process.send_signal(number)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
        process.wait(60)
    assert sql("SELECT count(*) FROM calls") == [(3,)]


def test_going_on_says_which_runs_it_adds_before_it_makes_them(paid, cli, server):
    cli("run", "--model", "sim", "--replicates", 20, "--out", "out", *SMALL)
    server.script = lambda seen: error(400)
    assert paid(*SMALL).err.endswith("To go on, run the same command again.\n")
    server.script = lambda seen: None
    paid(*SMALL)
    added = "this adds 19 runs of anthropic/claude-sonnet-5-5 to the 21 in out"
    assert added in cli("run", "out", "--dry-run").err
    before, _, after = cli("run", "out").err.partition("0 of about 57 calls")
    assert added in before and after
    assert "adds" not in cli("run", "out").err
