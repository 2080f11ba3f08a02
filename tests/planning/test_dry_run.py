import re
from pathlib import Path

import pytest

from tests.explorers import explorer, large_task
from tests.helpers import DECOY, SONNET
from tests.killing import Victim
from tests.server import Say, error, of_length

PAPER = Path(__file__).parents[2] / "configs/paper.toml"


def ranges(result, model=SONNET):
    """The calls and the dollars in a model's row, each as a bottom and a top."""
    assert result.status == 0, result
    row = next(line for line in result.out.splitlines() if model in line).replace(",", "")
    numbers = re.search(r"\s(\d+)(?: to (\d+))?\s+\$([\d.]+)(?: to \$([\d.]+))?", row).groups()
    fewest, most, bottom, top = (float(numbers[i] or numbers[i - 1]) for i in range(4))
    return (fewest, most), (bottom, top)


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path(folder).iterdir()}


def test_it_needs_no_key_and_sends_and_makes_nothing(paid, server, monkeypatch, tmp_path):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    calls, _ = ranges(paid("--dry-run", "--replicates", 10))
    assert calls == (600, 690)
    assert not server.requests and not list(tmp_path.iterdir())
    assert ranges(paid("--dry-run", "--independent"))[0] == (108, 108)


@pytest.mark.parametrize("mode", ["--live", "--batch"])
@pytest.mark.parametrize(("hit_rate", "shortest"), [(1, None), (0.3, None), (1, 10**6)])
def test_the_range_holds_the_bill_within_a_factor_of_three(paid, server, mode, hit_rate, shortest):
    server.script = of_length(400, *[DECOY, 0.9] * (hit_rate < 1))  # such a team opens its gate
    server.cache.hit_rate, server.cache.shortest = hit_rate, shortest
    flags = (mode, "--replicates", 4 if mode == "--batch" else 1)
    (fewest, most), (bottom, top) = ranges(paid(*flags, "--dry-run", "--reply-tokens", 400))
    paid(*flags)
    assert fewest <= server.requests <= most
    assert bottom <= server.billing.dollars <= top <= 3 * bottom


def test_what_is_stored_is_taken_off_call_by_call(paid, server):
    fixed = [f"--policy={name}" for name in ("never", "always", "fixed_delay_1")]
    server.script = lambda seen: error(400) if seen.number in (7, 20) else of_length(300)(seen)
    paid(*fixed, "--rounds", 3)
    more = (*fixed, "--rounds", 3, "--policy", "fixed_delay_2", "--replicates", 2)
    dry = paid(*more, "--dry-run")
    requests, dollars = server.requests, server.billing.dollars
    assert "300 (as stored)" in dry.out and f"not counted above: {requests - 2} calls" in dry.out
    paid(*more)
    calls, (bottom, top) = ranges(dry)
    assert calls == (server.requests - requests,) * 2 and bottom <= server.billing.dollars - dollars <= top
    assert ranges(paid(*more, "--dry-run")) == ((0, 0), (0, 0))


def test_it_changes_no_byte_of_a_folder_even_after_a_kill(paid, cli, server):
    paid("--rounds", 0)
    before = snapshot("out")
    assert paid("--dry-run", "--budget", 3, "--batch").status == 0
    assert snapshot("out") == before

    victim = Victim()
    server.script = lambda seen: victim.kill() if seen.number == 3 else None
    assert victim.run("run", "out", "--replicates", 3, "--batch")
    before = snapshot("out")
    result = cli("run", "out", "--dry-run")
    assert snapshot("out") == before and Path("out/experiment.sqlite-wal") in before
    assert ranges(result)[0] == (0, 0) and "In open batches: 6 calls" in result.out


def test_it_refuses_what_a_run_would_refuse(paid):
    paid("--rounds", 0)
    assert paid("--dry-run", "--seed", 1).refused("seed 0")


def test_free_and_unpriced_models_get_their_calls_and_no_made_up_dollars(cli):
    out = cli("run", "--model", "local", "--model", "claude-x", "--model", SONNET, "--dry-run").out
    assert re.search(r"local +60 to 69 +free", out) and re.search(r"total +180 to 207 +unknown", out)
    assert "--price claude-x=INPUT/OUTPUT" in out


def test_it_says_whether_the_budget_will_do(paid):
    for budget, verdict in ((0.01, "will not"), (0.6, "may not"), (5, "should")):
        assert f"which {verdict} cover it" in paid("--dry-run", "--reply-tokens", 400, "--budget", budget).out


def test_the_ready_config_is_priced(cli):
    result = cli("run", PAPER, "--dry-run", "--batch", "--reply-tokens", 400)
    total = next(line for line in result.out.splitlines() if line.startswith("total"))
    assert total.split()[1:] == ["20,160", "to", "23,184", "$36.36", "to", "$98.01"]


def thoughtful(seen):
    """Replies vary in length, one in ten must be asked for again, and the team opens its gate."""
    if seen.digest[3] % 10 == 0 and not seen.repeat:
        return Say("not JSON " * 100)
    return of_length(200 + 2 * seen.digest[2], DECOY, 0.9, 2.5)(seen)


@pytest.mark.parametrize(("mode", "hit_rate"), [("--live", 1), ("--batch", 0.3)])
def test_with_a_pilot_the_range_holds_the_bill_within_a_factor_of_three(paid, server, mode, hit_rate):
    server.script, server.cache.hit_rate, server.characters_a_token = thoughtful, hit_rate, 2.5
    paid(mode, "--policy", "never", "--policy", "always", out="pilot")
    before, study = server.billing.dollars, (mode, "--seed", 1)
    _, (least, most) = ranges(paid(*study, "--dry-run"))
    dry = paid(*study, "--dry-run", "--pilot", "pilot")
    paid(*study)
    _, (bottom, top) = ranges(dry)
    assert bottom <= server.billing.dollars - before <= top <= 3 * bottom and most > 10 * least
    assert "(in the pilot)" in dry.out


def test_a_pilot_shows_how_much_seats_use_their_tools(paid, server):
    server.script = explorer
    study = ("--task", large_task(), "--policy", "never", "--policy", "always", "--rounds", 2)
    paid(*study, out="pilot")
    before = server.billing.dollars
    _, (bottom, top) = ranges(paid(*study, "--seed", 1, "--dry-run", "--pilot", "pilot"))
    paid(*study, "--seed", 1)
    assert bottom <= server.billing.dollars - before <= top <= 3 * bottom


def test_a_pilot_that_says_nothing_of_the_model_is_refused(cli, paid):
    cli("run", "--model", "sim", "--rounds", 1, "--out", "pilot")
    assert paid("--dry-run", "--pilot", "pilot").refused("too few replies", "It was run on sim")
    assert paid("--dry-run", "--pilot", "nowhere").refused("nowhere")
    assert paid("--pilot", "pilot").refused("--pilot is for --dry-run")
