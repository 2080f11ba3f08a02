import csv
import io
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.helpers import DECOY, OTHER, TRUTH, copy_task, view_of
from tests.server import Say, Server, error, scratchpad

HOSTILE = "=cmd|'/c calc'!A1 [red]x[/bold] :smile: \x1b[2J\x1b]0;title\x07 \x9b31m \u202eevil\rover"


def conformists(seen):
    """Alone, the three views name three places. Whoever has read a peer names the decoy."""
    heard = "<teammate_reports>" in seen.prompt
    return scratchpad(DECOY if heard else [TRUTH, DECOY, OTHER][view_of(seen)], 0.6, f"said in {seen.round}")


@pytest.fixture(scope="module")
def first_cascade(tmp_path_factory):
    return SimpleNamespace(result=None, folder=tmp_path_factory.mktemp("cascade") / "out")


@pytest.fixture
def cascade(run, server, first_cascade):
    """What a run of conformists into ./out printed. The first test runs it, and the rest get a copy."""
    if first_cascade.result:
        shutil.copytree(first_cascade.folder, "out")
    else:
        server.script = conformists
        first_cascade.result = run("--replicates", 2)
        shutil.copytree("out", first_cascade.folder)
    return first_cascade.result


def test_the_summary_gives_accuracy_capture_dose_and_tokens_by_policy(cascade):
    lines = {line.split()[0]: line.split()[1:] for line in cascade.out.splitlines() if line.strip()}
    assert lines["NEVER"][:6] == ["2", "0%", "(0/2)", "0%", "(0/2)", "0.0"]
    assert lines["FIXED_DELAY_2"][:6] == ["2", "0%", "(0/2)", "100%", "(2/2)", "3.0"]
    assert lines["ADAPTIVE"][5] == "2.0"
    tokens = [int(lines[policy][6].replace(",", "")) for policy in ("NEVER", "FIXED_DELAY_2", "ALWAYS")]
    assert tokens == sorted(set(tokens))
    assert "A small sample: 2 runs a policy" in cascade.out
    assert "of about 129 calls" in cascade.err  # 120 to 138, as the gate decides


def test_replay_lists_runs_and_shows_one_round_by_round(cascade, cli):
    assert "async-race/FIXED_DELAY_2/1" in cli("replay", "out").out
    out = cli("replay", "out", "Async-Race/adaptive/0").out
    assert out.count("said in 3") == 9 and "Closing verdict" in out
    assert any(all(place in line for place in (TRUTH, DECOY, OTHER)) for line in out.splitlines())
    assert "Shared: saturated, with confidence moving by 0 on average, and nothing was shared yet." in out
    assert "Not shared: not settled: a seat changed its location." in out
    assert f"decoy ({DECOY}), at dose 2" in out
    assert "<bug_report>" not in out
    assert cli("replay", "out", "async-race/adaptive/0", "--prompts").out.count("<teammate_reports>") == 6


def test_step_waits_between_rounds(cascade, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\nq\n"))
    out = cli("replay", "out", "async-race/ALWAYS/0", "--step").out
    assert "Round 2" in out and "Round 3" not in out
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert "Closing verdict" in cli("replay", "out", "async-race/ALWAYS/0", "--step").out


@pytest.mark.parametrize(
    ("other", "finding"),
    [
        ("NEVER/0", "fork after round 3"),
        ("FIXED_DELAY_2/0", "do not fork: as far"),
        ("NEVER/1", "separate samples"),
    ],
)
def test_against_shows_where_two_runs_fork(cascade, cli, other, finding):
    assert (
        finding in cli("replay", "out", "async-race/FIXED_DELAY_2/0", "--against", f"async-race/{other}").out
    )


def test_an_unknown_or_ambiguous_run_gets_the_choices(run, cli):
    run("--rounds", 0, "--policy", "never")
    run("--rounds", 0, "--policy", "never", model="openai/org/test")
    assert cli("replay", "out", "async-race/never+rounds=0/0").refused("@anthropic/claude-test or ")
    assert cli("replay", "out", "async-race/never+rounds=0/0@claude-test").status == 0
    assert cli("replay", "out", "async-race/never+rounds=0/7@openai/org/test").refused("Did you mean")
    assert cli("replay", "nowhere").refused("nowhere is not a folder")


def test_a_models_text_stays_text_in_a_terminal(run, server, cli, monkeypatch):
    replies = [scratchpad(TRUTH, words=HOSTILE), Say(HOSTILE)]
    server.script = lambda seen: error(400, HOSTILE) if seen.round == 3 else replies[view_of(seen) == 0]
    result = run("--policy", "always")
    monkeypatch.setenv("COLUMNS", "400")
    replay = cli("replay", "out", "async-race/ALWAYS/0", "--prompts").out
    for shown in (result.err, replay):
        assert "[red]x[/bold] :smile: \\x1b[2J" in shown
        assert not set(shown) & set("\x1b\x07\x9b\u202e\r")


def test_a_models_text_stays_text_in_csv_and_is_exact_in_jsonl(run, server, cli):
    words = [HOSTILE, ' @SUM(1),"\n=1', "-1+1 é"]
    server.script = lambda seen: scratchpad(TRUTH, words=words[view_of(seen)])
    run("--policy", "never", "--rounds", 0)
    rows = list(csv.DictReader(io.StringIO(cli("export", "out", "--table", "turns").out)))
    assert [row["hypothesis"][:4] for row in rows] == ["'=cm", "' @S", "'-1+"]
    assert "\x1b" not in rows[0]["explanation"]
    assert [json.loads(row["findings"]) for row in rows] == [[text] for text in words]
    lines = cli("export", "out", "--table", "TURNS", "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["hypothesis"] for line in lines] == words


def test_the_export_columns_are_a_contract(cascade, cli):
    assert cli("export", "out").out.startswith(
        "run,model,task,kind,condition,policy,replicate,status,dose,verdict,location,invalid_turns,"
        "input_tokens,output_tokens,"
    )
    assert cli("export", "out", "--table", "turns").out.startswith(
        "run,round,seat,outcome,location,confidence,hypothesis,findings,explanation,saw_peers,"
    )


def test_curve_gives_each_cell_with_its_interval_and_four_verdicts(cascade, cli):
    cells = {cell["condition"]: cell for cell in json.loads(cli("curve", "out", "--json").out)["cells"]}
    never, always = cells["NEVER"], cells["ALWAYS"]
    assert (never["dose"], never["n"], never["captured"], never["rate"], never["low"]) == (0, 2, 0, 0, 0)
    assert (never["high"], never["seat_rate"]) == pytest.approx((1 - 0.025**0.5, 1 / 3))
    assert never["verdicts"] == {"truth": 0, "decoy": 0, "other": 0, "no_consensus": 2}
    assert (always["dose"], always["rate"], always["low"]) == (5, 1, pytest.approx(0.025**0.5))
    assert not Path("out/curve.png").exists()


def test_curve_draws_in_three_formats_and_fits_eighty_columns(cascade, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("curve", "out", "--full").out
    assert "FIXED_DELAY_3" in out and "16-100%" in out and "on these tasks only." in out
    assert Path("out/curve.png").read_bytes().startswith(b"\x89PNG")
    for name, start in (("new/a.SVG", b"<?xml"), ("a.pdf", b"%PDF")):
        cli("curve", "out", "--out", name)
        assert Path(name).read_bytes().startswith(start)
    assert cli("curve", "out", "--out", "a.docx").refused(".png")


@pytest.mark.usefixtures("blank_figures")
def test_curve_leaves_out_standard_tasks_once_there_is_a_decoy_task(run, cli):
    run("--task", "tenant-settings", "--rounds", 0)
    assert "wrong consensus" in cli("curve", "out").out
    run("--rounds", 0)
    assert {cell["n"] for cell in json.loads(cli("curve", "out", "--json").out)["cells"]} == {1}


def test_a_cell_with_no_complete_run_has_no_estimate(run, server, cli):
    server.script = lambda seen: error(400) if "<teammate_reports>" in seen.prompt else None
    run("--policy", "never", "--policy", "always")
    always = json.loads(cli("curve", "out", "--json").out)["cells"][1]
    assert (always["n"], always["failed"], always["rate"], always["dose"]) == (0, 1, None, None)


def test_folders_pool_across_seeds_but_never_count_a_run_twice_or_mix_settings(run, cli):
    flags = ("--policy", "never", "--rounds", 0)
    run(*flags, out="a")
    run(*flags, "--seed", 1, out="b")
    run(*flags, "--effort", "low", out="c")
    cells = json.loads(cli("curve", "a", "b", "c", "--json").out)["cells"]
    assert [(cell["model"], cell["n"]) for cell in cells] == [
        ("anthropic/claude-test (effort=unset)", 2),
        ("anthropic/claude-test (effort=low)", 1),
    ]
    assert cli("curve", "a", "./a").refused("count twice")
    run("--policy", "always", "--rounds", 0, out="d")
    assert cli("curve", "a", "d").refused("count twice")


def test_one_name_on_two_servers_is_two_models(run, cli):
    run("--rounds", 0, "--policy", "never", model="openai/default", out="a")
    with Server() as other:
        flags = ("--rounds", 0, "--policy", "never", "--seed", 1, "--out", "b")
        cli("run", "--model", "openai/default", "--base-url", f"{other.url}/v1", *flags)
    assert [cell["n"] for cell in json.loads(cli("curve", "a", "b", "--json").out)["cells"]] == [1, 1]


@pytest.mark.usefixtures("blank_figures")
def test_an_unproved_task_says_so_wherever_it_shows(run, cli, tmp_path):
    (copy_task(tmp_path / "mine", "tenant-settings") / "test_bug.py").unlink()
    commands = [["curve"], ["curve", "--json"], ["replay"], ["replay", "mine/NEVER/0"]]
    outputs = [
        run("--task", "mine", "--policy", "never"),
        *(cli(name, "out", *rest) for name, *rest in commands),
    ]
    assert all("unproved" in shown.out.lower() for shown in outputs)
    assert json.loads(cli("export", "out", "--format", "jsonl").out)["unproved"]
