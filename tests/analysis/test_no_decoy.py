"""The curve and the report where no task names a decoy, and results on questions."""

import json
from pathlib import Path

import pytest

import deliberation
from deliberation.analysis.figures.curve import draw_curve
from tests.analysis.estimating import estimated
from tests.questions import LAYOUTS, PROFILES, asked, report, write

TWO_POLICIES = ("--policy", "never", "--policy", "always", "--rounds", 1)


def test_the_curve_is_of_accuracy_with_wrong_consensus_beside_it(run, cli, server):
    def script(seen):
        """In silence no two seats agree. With talk, three teams of four are right and one is wrong."""
        return report(
            ("7" if asked(seen) == "Q0" else "1") if "teammate_reports" in seen.prompt else f"x{seen.number}"
        )

    server.script = script
    run("--task", write("q.jsonl", [{"question": f"Q{n}", "answer": 1} for n in range(4)]), *TWO_POLICIES)
    result = cli("curve", "out", "--out", "curve.svg")
    assert result.status == 0 and "wrong consensus" in result.out and "Not enough data" not in result.out
    assert Path("curve.svg").stat().st_size
    cells = json.loads(cli("curve", "out", "--json").out)["accuracy"]
    assert [(cell["rate"], cell["wrong_consensus"]) for cell in cells] == [(0, 0), (0.75, 0.25)]
    figure = draw_curve(estimated("out").curve, [])
    drawn = {axes.get_ylabel(): list(axes.containers[0].lines[0].get_ydata()) for axes in figure.axes}
    assert drawn == {"Ended on the truth": [0, 0.75], "Agreed on a wrong answer": [0, 0.25]}


def test_code_with_no_decoy_gets_that_curve_too(cli):
    ran = cli("run", "--model", "sim", "--task", "tenant-settings", *TWO_POLICIES, "--out", "out")
    assert "deliberate curve out" in ran.out
    assert "Figure: out/curve.png" in cli("curve", "out").out


@pytest.mark.parametrize("name", ["hiddenbench.json", "mmlu.csv", "gsm8k.jsonl"])
def test_simulated_seats_answer_questions_and_move_with_their_peers(cli, name):
    flags = ("--task", write(name, LAYOUTS[name]), *TWO_POLICIES, "--replicates", 10, "--out", "out")
    assert cli("run", "--model", "sim/conformity=1,doubt=0", *flags).status == 0
    turns = deliberation.load("out").turns
    assert set(turns["outcome"]) == {"truth", "other"}
    moved = turns.groupby(["run", "seat"])["location"].nunique().gt(1).groupby("run").any()
    assert moved.filter(like="ALWAYS").any() and not moved.filter(like="NEVER").any()


def test_a_replay_and_a_report_show_the_question_and_its_facts(cli):
    cli("run", "--model", "sim", "--task", write("p.json", PROFILES), *TWO_POLICIES, "--out", "out")
    shown = cli("replay", "out", "p-4/ALWAYS+rounds=1/0").out
    assert "private 4: Clue 3 of 4 is known." in shown
    assert "seat 0 has common 1, common 2, private 1, private 4" in shown
    assert cli("report", "out").status == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "Does sharing make teams right?" in page and "Clue 3 of 4" in page and "(p.json)" in page
    assert "bug report" not in page.partition("<script")[0]  # the viewer's script has words for both families


def test_a_seat_sees_the_truth_only_with_every_fact(cli):
    flags = ("--task", "hidden:limit=1", "--policy", "never", "--policy", "solo", "--rounds", 0)
    cli("run", "--model", "sim", *flags, "--out", "out")
    seeing = deliberation.load("out").runs[["seats_seeing_truth", "seats_seeing_decoy"]]
    assert seeing.to_numpy().tolist() == [[0, 3], [1, 1]]


def test_a_folder_of_code_and_one_of_questions_pool_as_one_model(cli):
    for task in ("async-race", "hidden:limit=1"):
        cli("run", "--model", "sim", "--task", task, *TWO_POLICIES, "--out", task[:5])
    assert set(deliberation.analyse("async", "hidde").capture()["model"]) == {"sim"}
