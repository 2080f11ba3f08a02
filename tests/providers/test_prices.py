from pathlib import Path

import pytest

from deliberation.cost.terms import price_of
from deliberation.protocol.request import Usage
from deliberation.providers.prices import dollars
from tests.helpers import spent, sql
from tests.server import of_length

SMALL = ("--policy", "never", "--policy", "always", "--rounds", 2)


@pytest.mark.parametrize("mode", ["--live", "--batch"])
@pytest.mark.parametrize("model", ["claude-sonnet-5-5", "claude-haiku-5-5"])
def test_our_account_equals_the_servers_bill(run, server, model, mode):
    server.script = of_length(400)
    result = run(*SMALL, mode, model=model)
    assert spent() == pytest.approx(server.billing.dollars)
    assert f"Spent: {dollars(server.billing.dollars)}." in result.out
    assert ("by batching" in result.out) == (mode == "--batch")
    assert "$0.00 spent" in result.err


def test_the_savings_add_up_to_the_bill_for_independent_uncached_calls(paid, server):
    server.script = of_length(400, "none")
    paid(*SMALL, "--independent", out="apart")
    apart, server.billing.exact_plain = server.billing.plain, 0
    result = paid(*SMALL, "--batch")
    assert f"these runs would cost {dollars(apart)}." in result.out
    assert f"{dollars(apart - server.billing.plain)} by forking" in result.out
    assert f"{dollars(server.billing.plain / 2)} by batching" in result.out


def test_a_long_prompt_is_priced_at_its_tier():
    price = price_of("claude-haiku-5-5")
    assert price.of(Usage(100_000, 0, 0, 0)) == pytest.approx(0.01)
    assert price.of(Usage(1, 0, 100_000, 1_000_000)) == pytest.approx(2.505, abs=1e-6)
    assert price.at_most(200_000, 0, batched=True) == pytest.approx(0.11)  # it may be billed in the US


def test_a_stated_price_is_kept_and_a_new_one_leaves_earlier_calls_at_theirs(run, cli, server):
    run(*SMALL, "--price", "2/10/0.1")
    cli("run", "out", "--replicates", 2)
    run(*SMALL, "--replicates", 3)
    before = server.billing.dollars
    assert spent() == pytest.approx(before)
    cli("run", "out", "--replicates", 4, "--price", "Claude-Test = $4 / $20 / $0.2")
    assert spent() == pytest.approx(before + 2 * (server.billing.dollars - before))
    assert sql("SELECT count(DISTINCT price) FROM calls") == [(2,)]


@pytest.mark.parametrize(
    "lines",
    [
        'price = "3/15"',
        '[prices]\nclaude-x = "3/15"',
        '[Prices]\n"anthropic/CLAUDE-X" = { Input = 3, output = 15.0, cache-read = 0.3 }',
    ],
)
def test_a_config_states_a_price_in_any_of_its_forms(cli, lines):
    Path("study.toml").write_text(f'model = "claude-x"\n{lines}\n')
    stated = cli("run", "study.toml", "--dry-run").out
    assert (
        "3, 15" in stated and stated == cli("run", "--model", "claude-x", "--price", "3/15", "--dry-run").out
    )


@pytest.mark.parametrize(("written", "flag"), [("3/15", "claude-x=1/5"), ("claude-x=3/15", "1/5")])
def test_a_flags_price_overrides_the_configs(cli, written, flag):
    Path("study.toml").write_text(f'model = "claude-x"\nprice = "{written}"\n')
    assert "1, 5" in cli("run", "study.toml", "--dry-run", "--price", flag).out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--model", "claude-sonnet-9-9", "--budget", 5], "--price claude-sonnet-9-9=INPUT/OUTPUT"),
        (
            ["--model", "openai/qwen3-8b", "--base-url", "http://127.0.0.1:1", "--budget", 5],
            "--price openai/",
        ),
        (["--budget", "-1"], "should be dollars"),
        (["--budget", "nan"], "should be dollars"),
        (["--budget", "1,500"], "should be dollars"),
        (["--price", "2/10"], "paid model"),
        (["--model", "claude-x", "--price", "2"], "INPUT/OUTPUT"),
        (["--model", "claude-x", "--price", "2,10"], "INPUT/OUTPUT"),
        (["--model", "claude-x", "--price", "2/10/x"], "INPUT/OUTPUT"),
        (["--model", "claude-x", "--price", "2/10/1/1"], "INPUT/OUTPUT"),
        (["--model", "claude-x", "--price", "claude-y=2/10"], 'Did you mean "anthropic/claude-x"'),
        (["--model", "claude-x", "--model", "claude-y", "--price", "2/10"], "several paid models"),
        (["--reply-tokens", 400], "is for --dry-run"),
    ],
)
def test_bad_money_gets_one_line_and_leaves_nothing_behind(cli, tmp_path, flags, cause):
    assert cli("run", *flags).refused(cause)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("line", ["budget = nan", "budget = -1", "budget = true", "resubmit = true"])
def test_a_config_cannot_weaken_the_cap_by_accident(cli, line):
    Path("study.toml").write_text(line)
    assert cli("run", "study.toml").refused("study.toml", line.split()[0])
