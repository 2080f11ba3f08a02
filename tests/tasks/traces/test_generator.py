"""What the generator of trace tasks makes, and what `deliberate task` says of it."""

import json
import shutil
import sys
from collections import Counter
from dataclasses import replace
from importlib import import_module
from itertools import pairwise, product
from pathlib import Path

import pytest

from benchmarks.traces import rule_accuracies, suspects
from deliberation.tasks.catalog import built_in_sets, load
from deliberation.tasks.code.traces.dials import Dials, read_name
from deliberation.tasks.code.traces.generator import Trace, generate
from deliberation.tasks.code.traces.mechanisms import mechanisms
from deliberation.tasks.proving.proof import prove
from deliberation.tasks.proving.trial import Trials
from deliberation.tasks.task import file_of
from tests.helpers import copy_task


@pytest.fixture(scope="module")
def tasks():
    return [generate(Dials(), number) for number in range(400)]


def passes(entry, changes, monkeypatch):
    """Whether the task's test passes with these files changed. It runs in this process, for speed."""
    files = entry.overlay | dict(changes)
    services = [name for name in files if name not in ("bus.py", "test_bug.py")]
    for name in [*services, "bus.py", "test_bug.py"]:
        module = type(sys)(name.removesuffix(".py"))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(files[name], vars(module))
    [test] = [value for name, value in vars(module).items() if name.startswith("test_")]
    try:
        test()
    except AssertionError:
        return False
    return True


def taken_route(task):
    """The topics and handlers that the program's own table gives, once `passes` has loaded it."""
    topic, route = task.report.split('"')[1], []
    while topic:
        handler, onward = import_module("bus").ROUTES[topic]
        route.append((topic, f"{handler.__module__}.py::{handler.__name__}"))
        topic = onward
    return route


@pytest.mark.parametrize(
    ("dials", "number"),
    [(Dials(), 20), (Dials(depth=10, routes=12), 8), (Dials(depth=1), 2), (Dials(routes=240), 1)],
)
def test_only_the_truths_fix_cures_the_program_and_the_route_is_the_one_that_it_takes(
    dials, number, monkeypatch
):
    for entry in (Trace(dials, each).entry for each in range(number)):
        task, others = entry.task, [*(fix.files for fix in entry.decoy_fixes), *entry.rival_fixes.values()]
        assert not passes(entry, {}, monkeypatch)
        assert taken_route(task) == [(hop.topic, hop.location) for hop in task.route]
        assert len(import_module("bus").ROUTES) == 3 * dials.routes
        assert passes(entry, entry.fix.files, monkeypatch) and entry.fix.locations == list(task.truth)
        assert len(others) == 11 and not any(passes(entry, files, monkeypatch) for files in others)


@pytest.mark.parametrize("mechanism", mechanisms(), ids=lambda one: one.domain)
def test_every_expression_plays_its_role_after_every_other(mechanism, monkeypatch):
    """A sound one must neither harm a request, nor mend it, nor shield it from a later flaw."""
    imports = [f"from {module} import {', '.join(names)}" for module, names in mechanism.imports.items()]
    jobs = [job for service in mechanism.services.values() for job in service.handlers.values()]
    values = [(role, value) for role, one in mechanism.behaviours.items() for value in one.values]
    entry = replace(Trace(Dials(), 0).entry, overlay={"test_bug.py": mechanism.test})
    for (first_role, first), (second_role, second) in product(values, values):
        lines = [f"{mechanism.field} = {mechanism.fixed_value} = {value}" for value in (first, second)]
        body = "\n    ".join([*lines, *(jobs if first == second else []), f"return {mechanism.message}"])
        bus = "\n".join([*imports, f"def dispatch(topic, {mechanism.message}):\n    {body}"])
        whole = second_role == "repairing" or "flawed" not in (first_role, second_role)
        assert passes(entry, {"bus.py": bus}, monkeypatch) == whole, (first, second)


def test_the_check_runs_every_fix_and_can_fail(cli):
    result = cli("task", "check", "trace:limit=1")
    assert result.status == 0 and "1 of 1 task proved" in result.out
    assert "ok      the test still fails with the false lead's fix" in result.out
    assert "ok      the test still fails with a fix of each of 10 other flawed handlers" in result.out
    entry = Trace(Dials(), 1).entry
    *_, last = prove(replace(entry, rival_fixes={"a.py::second_cure": entry.fix.files}), Trials(30))
    assert "it passes" in last.problem and "a.py::second_cure" in last.problem


def test_each_twenty_tasks_have_every_shape_and_half_have_a_false_lead(tasks):
    for start in (0, 20):
        some = tasks[start : start + 20]
        assert [task.kind for task in some] == ["decoy", "standard"] * 10
        assert Counter(task.depth for task in some[1::2]) == dict.fromkeys(range(1, 6), 2)
        assert Counter(task.depth for task in some[::2]) == {3: 1, 4: 3, 5: 6}
    assert set(Counter((task.domain, task.kind) for task in tasks).values()) == {50}
    assert len({task.fingerprint for task in tasks}) == len(tasks)


def test_the_truth_lies_in_any_service_and_anywhere_after_a_repair(tasks):
    for task in tasks:
        assert all(file_of(one.location) != file_of(other.location) for one, other in pairwise(task.route))
        assert not task.one_view_suffices and len(suspects(task)) == 12
    views = Counter(next(n for n, view in enumerate(task.views) if task.shows_truth(view)) for task in tasks)
    assert min(views.values()) > 0.28 * len(tasks)
    misleading = [task for task in tasks if task.decoys]
    assert {task.route[task.depth - 2].role for task in misleading} == {"repairing", "sound"}
    assert {len(task.route) - task.depth for task in misleading} == {0, 1, 2, 3}
    assert any(hop.role == "repairing" for task in tasks if not task.decoys for hop in task.route)


def test_no_simple_rule_beats_a_random_flawed_handler_by_five_points(tasks):
    accuracies, chance = rule_accuracies(tasks)
    assert chance == pytest.approx(1 / 12) and max(accuracies.values()) <= chance + 0.05
    rigged = [task.model_copy(update={"truth": (min(suspects(task)),)}) for task in tasks]
    rigged = [task for task in rigged if task.depth]
    assert max(rule_accuracies(rigged)[0].values()) > 0.5


def test_tasks_do_not_move_and_a_name_alone_makes_its_task_again(tasks):
    assert [task.fingerprint[:12] for task in tasks[:4]] == [
        "cec839fa3177",
        "4188b9019883",
        "b5a92c8b52f5",
        "17dd90225303",
    ]
    for dials in (Dials(), Dials(depth=4, false_lead=True, routes=24, seed=3), Dials(false_lead=False)):
        task = generate(dials, 1204)
        assert load(task.name.upper()) == [task]
    assert generate(Dials(seed=1), 0).files != tasks[0].files
    for name in ("trace-000", "trace-1", "trace-0001", "trace-depth2-lead-001", "trace-routes60-001"):
        assert read_name(name) is None


def test_the_stored_blind_solve_is_of_these_tasks_and_names_the_truth(tasks):
    lines = (Path(__file__).parents[3] / "results/trace-blind-solve/replies.jsonl").read_text().splitlines()
    rows = list(map(json.loads, lines))
    assert [row["fingerprint"] for row in rows] == [task.fingerprint for task in tasks[:20]]
    assert all(
        (json.loads(row["reply"])["location"],) == task.truth for row, task in zip(rows, tasks, strict=False)
    )


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("depth=2,false_lead=yes", "a false lead needs a depth of 3 or more"),
        ("depth=11", "less than or equal to 10"),
        ("routes=5", "greater than or equal to 12"),
        ("false-lead=perhaps", "valid boolean"),
        ("dept=3", 'Did you mean "depth"?'),
        ("limit=10001", "at most 10,000"),
    ],
)
def test_dials_that_cannot_work_are_refused(cli, options, phrase):
    assert cli("run", "--model", "tracer", "--task", f"trace:{options}").refused(phrase)


def test_show_draws_the_route_and_json_gives_the_depth(cli, tasks):
    rows = [line.split() for line in cli("task", "show", "trace-003").out.splitlines() if ".py::" in line]
    assert [row[1:3] for row in rows] == [[hop.topic, hop.location] for hop in tasks[2].route]
    assert (rows[0][-1], rows[2][-1]) == ("decoy", "truth")
    assert json.loads(cli("task", "show", "trace-003", "--json").out)["depth"] == 3
    listed = json.loads(
        cli("task", "list", "Trace: Depth=4, False-Lead=No, limit=2", "async-race", "--json").out
    )
    assert [(task["depth"], task["kind"]) for task in listed] == [
        (None, "decoy"),
        (4, "standard"),
        (4, "standard"),
    ]
    assert "trace-040" in cli("task", "list", "trace").out and "trace" not in cli("task", "list").out


def test_the_route_keeps_its_names_whole_at_eighty_columns(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("task", "show", "trace-009").out
    assert all(hop.location in out for hop in load("trace-009")[0].route)
    assert cli("task", "show", "trace-9").refused("such as trace-009")


def test_a_users_folder_named_trace_is_still_theirs(cli):
    copy_task("trace")
    shutil.copytree(built_in_sets()["lost-top-ups"], "trace-001")
    assert "Meter.flush" in cli("task", "show", "trace").out
    assert "a mirror set of 2 tasks" in cli("task", "show", "trace-001").out
