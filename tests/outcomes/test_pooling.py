"""Which model a result is about, and what may be pooled with it."""

import json
from pathlib import Path

import pytest

import deliberation
from deliberation.plugins.digest import PYTHON
from tests.helpers import sql
from tests.server import Server

pytestmark = pytest.mark.usefixtures("blank_figures")

SMALL = ("--policy", "never", "--rounds", 0)
REPLACED = "agents=2+model0=openai/x+model1=openai/x"


def cells(cli, *folders):
    return json.loads(cli("curve", *folders, "--json").out)["cells"]


@pytest.fixture
def seated(cli):
    def run(server, out, *flags):
        url = f"{server.url}/v1"
        assert cli("run", "--model", "sim", "--base-url", url, "--out", out, *SMALL, *flags).status == 0

    return run


@pytest.mark.parametrize(("team", "seed"), [("model0=openai/x", 0), (REPLACED, 1)])
def test_one_seated_name_on_two_servers_is_listed_apart(cli, seated, server, team, seed):
    with Server() as other:
        seated(server, "a", "--team", team)
        seated(other, "b", "--team", team, "--seed", seed)
    found = {
        url: [cell["n"] for cell in cells(cli, "a", "b") if url in cell["team"]]
        for url in (server.url, other.url)
    }
    assert found == {server.url: [1], other.url: [1]}


def test_a_team_without_that_seat_still_pools_and_so_does_one_server(cli, seated, server):
    teams = ("--team", "default", "--team", "model0=openai/x")
    with Server() as other:
        for seed, (where, out) in enumerate([(server, "a"), (other, "b"), (server, "c")]):
            seated(where, out, *teams, "--seed", seed)
    assert sorted(cell["n"] for cell in cells(cli, "a", "b", "c")) == [1, 2, 3]
    assert sorted(deliberation.analyse("a", "b", "c").variations()["n"]) == [1, 2]
    assert cli("report", "a", "b").status == 0


def test_a_model_that_held_no_seat_is_never_the_subject(cli, server):
    flags = ("--model", "sim", "--base-url", f"{server.url}/v1", "--team", REPLACED, "--out", "out")
    shown = [cli("run", *flags, *SMALL).out, cli("replay", "out").out, cli("curve", "out").out]
    name = deliberation.load("out").runs["run"].item()
    shown.append(cli("replay", "out", name.replace("openai", "OpenAI")).out)
    cli("report", "out")
    shown.append(Path("out/report.html").read_text().partition("<main>")[2].partition("<img")[0])
    assert all("openai/x" in text and "sim" not in text.lower() for text in shown)
    assert "were run on openai/x" in Path("out/report.html").read_text()
    assert not deliberation.load("out").runs["simulated"].any()


def test_a_team_whose_seats_are_all_taken_counts_once_and_is_still_compared(cli, seated, server):
    seated(server, "out", "--model", "sim/skill=1", "--team", "agents=2", "--team", REPLACED)
    assert [(cell["model"], cell["n"]) for cell in cells(cli, "out")] == [
        ("sim", 1),
        ("sim/skill=1.0", 1),
        ("openai/x", 1),
    ]
    assert deliberation.analyse("out").variations()["model"].tolist() == ["openai/x"]


@pytest.mark.parametrize(("version", "doubted"), [("", True), ("version = '2'", False)])
def test_own_code_that_cannot_be_compared_is_pooled_with_a_note(cli, version, doubted):
    code = "def decide(self, history):\n        return Decision(False)"
    Path("mine.py").write_text(f"from deliberation import Decision\nclass Mine:\n    {version}\n    {code}\n")
    for seed, out in enumerate("ab"):
        cli("run", "--model", "sim", "--policy", "mine.py:Mine", "--rounds", 2, "--seed", seed, "--out", out)
    assert deliberation.analyse("a", "b").notes == []
    # As the first release stored it: with no digest, and with a hash that names no version of Python.
    sql("UPDATE fixed SET value = replace(value, ?, '') WHERE name = 'own'", f"{PYTHON}:", folder="a")
    sql(
        "UPDATE fixed SET value = json_remove(value, '$.\"policy CUSTOM_MINE\"[2]') WHERE name = 'own'",
        folder="a",
    )
    assert ("policy CUSTOM_MINE is pooled" in cli("curve", "a", "b").out) == doubted
