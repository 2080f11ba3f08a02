"""`curve --tables`. Where pdflatex is installed, the LaTeX is compiled too."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import deliberation
from deliberation.analysis.words.latex import floats
from deliberation.analysis.words.tables import Table
from deliberation.commands.curve import document, write_tables
from deliberation.text import percent
from tests.analysis.estimating import estimated
from tests.helpers import copy_task

NAMES = {
    "=50%_of\\input{x}&#$~^": r"=50\%\_of\textbackslash{}input\{x\}\&\#\$\textasciitilde{}\textasciicircum{}",
    "[é--日]": r"{[}é-{}-\ifdefined\Umathchar 日\else (U+65E5)\fi{}]",
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    tasks = [
        copy_task(folder / name, task)
        for name, task in zip(NAMES, ("async-race", "double-charge"), strict=True)
    ]
    policies = ["NEVER", "FIXED_DELAY_2", "ALWAYS"]
    deliberation.run(
        models="sim", tasks=tasks, policies=policies, replicates=4, out=folder / "out", progress=False
    )
    analysis = estimated(folder / "out")
    write_tables(analysis, ["task"], folder / "paper")
    return folder, json.loads(json.dumps(document(analysis, ["task"])))


def body(path):
    rows = re.search(r"\\midrule\n(.*) \\\\\n\\bottomrule", path.read_text(), re.DOTALL)[1]
    return [row.split(" & ") for row in rows.split(" \\\\\n")]


def numbers(cells):
    text = " ".join(cells).replace("$-$", "-").replace("--", " ")
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text)]


def test_the_latex_has_the_numbers_of_the_json(written):
    folder, printed = written
    ends = [f"{end}_{scope}" for scope in ("these", "like_these") for end in ("low", "high")]
    for row, cell in zip(
        body(folder / "paper/decoy-capture-sim-simulated.tex"), printed["cells"], strict=True
    ):
        assert row[0].replace("\\_", "_") == cell["policy"]
        assert numbers(row[1:3]) == [cell["dose"], cell["n"]]
        assert numbers(row[3:6]) == numbers(percent(cell[key]) for key in ("rate", *ends))
    contrasts = body(folder / "paper/against-never-sim-simulated.tex")
    assert len(contrasts) == 4
    for row, one in zip(contrasts, printed["contrasts"], strict=True):
        assert (row[0], int(row[2])) == (one["outcome"], one["n"])
        assert numbers(row[3:5]) == [round(100 * one[key], 1) for key in ("difference", *ends[:2])]
        assert numbers(row[5:6]) == [round(one["p_holm_these"], 3)]


@pytest.mark.parametrize(
    ("name", "key"),
    [("decoy-capture", "cells"), ("accuracy", "accuracy"), ("against-never", "contrasts")],
)
def test_the_csv_has_the_unrounded_values_of_the_json(written, name, key):
    folder, printed = written
    with (folder / f"paper/{name}-sim-simulated.csv").open() as file:
        for row, one in zip(csv.DictReader(file), printed[key], strict=True):
            one = one | one.get("verdicts", {})
            assert row == {key: "" if one[key] is None else str(one[key]) for key in one if key != "verdicts"}


def test_a_tasks_name_stays_text_and_simulated_data_is_marked(written):
    path = written[0] / "paper/by-task-decoy-capture-sim-simulated.tex"
    assert {row[0] for row in body(path)} == set(NAMES.values())
    assert "'=50%_of" in path.with_suffix(".csv").read_text()
    tables = [path for path in path.parent.glob("*.tex") if path.name != "all.tex"]
    assert len(tables) > 5 and all("SIMULATED data" in table.read_text() for table in tables)


def test_a_long_table_goes_on_over_pages_with_every_row():
    text = floats(Table("Long", ["task", "n"], [[f"task {n}", "-1"] for n in range(81)], 1), "long", [])
    assert (text.count("\\begin{table}"), text.count("\\label"), text.count(" & $-$1 \\\\")) == (3, 1, 81)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_and_fits_the_page(written):
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=written[0] / "paper", capture_output=True, input=b"", check=False)
    assert done.returncode == 0 and b"Overfull" not in done.stdout and b"too large" not in done.stdout


def test_the_flag_keeps_json_clean_names_the_rule_and_refuses_a_file(cli, written):
    result = cli("curve", written[0] / "out", "--tables", "new/paper", "--json", "--rule", "weighted")
    assert json.loads(result.out)["rule"] == "weighted" and "new/paper" in result.err
    assert "weighted by confidence" in Path("new/paper/accuracy-sim-simulated-weighted.tex").read_text()
    assert cli("curve", written[0] / "out", "--tables", "new/paper/all.tex").refused("is a file")
