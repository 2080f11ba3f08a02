import json

from deliberation.tasks.catalog import built_in, resolve


def row(output, start):
    return next(" ".join(line.split()) for line in output.splitlines() if line.startswith(start))


def test_the_list_says_what_varies(cli):
    out = cli("task", "list").out
    assert row(out, "regional-totals") == "regional-totals decoy data processing 1 of 3 3 of 3 yes"
    assert row(out, "parcel-quote") == "parcel-quote standard data processing 1 of 3 no"
    assert "unproved" not in out


def test_the_list_as_json_has_every_task_or_one_kind(cli):
    names = [task["name"] for task in json.loads(cli("task", "list", "--json").out)]
    assert names == [*built_in(), *resolve("mirror")]
    assert {task["kind"] for task in json.loads(cli("task", "list", "Decoy", "--json").out)} == {"decoy"}


def test_show_as_json_has_the_key_and_what_follows_from_it(cli, task_folder):
    assert json.loads(cli("task", "show", task_folder() / "task.toml", "--json").out) == {
        "family": "code",
        "name": "mine",
        "kind": "decoy",
        "domain": "shop",
        "report": "Totals are too low.\nIt began on Monday.",
        "files": ["cart.py", "tax.py"],
        "outline": ["cart.py::Cart.total", "tax.py::rate"],
        "views": [["cart.py"], ["tax.py"], ["cart.py", "tax.py"]],
        "truth": ["cart.py::Cart.total"],
        "decoys": ["tax.py::rate"],
        "evidence": ["cart.py"],
        "unproved": False,
        "set": None,
        "mirror": None,
        "layout": None,
        "buried": False,
        "route": [],
        "depth": None,
        "views_with_truth": 2,
        "views_with_decoy": 2,
        "one_view_suffices": True,
    }


def test_show_marks_the_answers_in_the_outline(cli):
    out = cli("task", "show", "ASYNC-RACE").out
    assert row(out, "meter.py::Meter.flush") == "meter.py::Meter.flush 0 truth"
    assert row(out, "ledger.py::Ledger.charge") == "ledger.py::Ledger.charge 1 decoy"
    assert "One view suffices to find the fault: yes" in out


def test_an_unproved_task_is_marked_wherever_it_shows(cli, task_folder):
    folder = task_folder({"test_bug.py": None})
    for command in ("list", "show", "check"):
        assert "mine (unproved)" in cli("task", command, folder).out


def test_the_list_gives_the_tasks_of_a_set_a_table_of_their_own(cli, set_folder):
    out = cli("task", "list", "async-race", set_folder(), set_folder("four", name="panel")).out
    assert row(out, "async-race") == "async-race decoy concurrency 1 of 3 1 of 3 yes"
    assert row(out, "gauge-b") == "gauge-b plant outvoted no"
    assert row(out, "panel-d") == "panel-d plant scattered no"


def test_show_names_a_tasks_set_and_mirror(cli, set_folder):
    out = cli("task", "show", set_folder() / "a").out
    assert "Mirror set: gauge (outvoted)" in out and "swapped: gauge-b" in out
    described = json.loads(cli("task", "show", "gauge/b", "--json").out)
    expected = {"name": "gauge-b", "set": "gauge", "mirror": "gauge-a", "layout": "outvoted", "buried": False}
    assert described.items() >= expected.items()


def test_show_of_a_set_says_what_differs_and_gives_each_tasks_key(cli, set_folder):
    out = cli("task", "show", set_folder()).out
    assert (row(out, "1"), row(out, "2")) == ("1 gauge.py nothing 0.1", "2 sensor.py sensor.py 0.1")
    assert row(out, "gauge-b") == "gauge-b gauge.py::label gauge.py::scale"
    assert cli("task", "show", "gauge", "--json").out == cli("task", "list", "gauge", "--json").out


def test_a_report_cannot_drive_the_terminal(cli, task_folder):
    out = cli("task", "show", task_folder(edit=("Totals", r"\u001b[2J [red]Totals"))).out
    assert r"\x1b[2J [red]Totals" in out


def test_a_name_that_is_not_one_task_is_refused(cli):
    assert cli("task", "show", "async-rase").refused('Did you mean "async-race"?')
    assert cli("task", "show", "decoy").refused("group of tasks")
    assert cli("task", "show", "Mirror").refused("group of tasks")


def test_a_folder_named_like_a_built_in_task_is_reached_by_its_path(cli, write, sample):
    write("async-race", sample)
    assert "in shop" in cli("task", "show", "./async-race").out
    assert "in concurrency" in cli("task", "show", "async-race").out
