import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import pytest

from deliberation.tasks.questions.hidden import ProfileDials, generate, prove


@pytest.fixture(scope="module")
def tasks():
    return [generate(ProfileDials(), number) for number in range(1000)]


def leaders(task, view):
    points = {name: sum(task.files[fact].startswith(name) for fact in view) for name in task.outline}
    return tuple(name for name in points if points[name] == max(points.values()))


def is_hidden_profile(task):
    alone = {leaders(task, view) for view in task.views}
    return alone == {task.decoys} and leaders(task, set().union(*task.views)) == task.truth != task.decoys


def test_a_thousand_tasks_are_all_different_and_all_hidden_profiles(tasks):
    assert len({task.fingerprint for task in tasks}) == len({task.name for task in tasks}) == 1000
    assert all(is_hidden_profile(task) and not any(claim.problem for claim in prove(task)) for task in tasks)
    assert len({task.domain for task in tasks}) == 6


def best_rule(tasks, sees, picks):
    """The accuracy of the best rule that picks by one feature of what it sees, fitted to these tasks."""
    right = defaultdict(Counter)
    for task in tasks:
        right[sees(task)][picks(task, task.truth[0])] += 1
    return sum(max(counts.values()) for counts in right.values()) / len(tasks)


@pytest.mark.parametrize("sees", [lambda task: 0, lambda task: task.allowed, lambda task: task.outline])
@pytest.mark.parametrize(
    "picks",
    [
        lambda task, name: task.outline.index(name),
        lambda task, name: sorted(task.outline).index(name),
        lambda task, name: sorted(task.outline, key=len).index(name),
    ],
)
def test_no_rule_by_place_or_name_beats_chance_by_five_points(tasks, sees, picks):
    assert best_rule(tasks, sees, picks) <= 1 / 3 + 0.05


def test_the_facts_for_the_truth_stand_anywhere(tasks):
    for place in range(5):
        share = sum(list(task.files)[place].startswith("private") for task in tasks) / len(tasks)
        assert share == pytest.approx(3 / 5, abs=0.05)


def test_every_setting_of_the_dials_is_refused_or_gives_hidden_profiles():
    made = 0
    for common, private, third, views in product((2, 3, 4, 11), (3, 4, 6, 12), (0, 1, 3), (2, 3, 4)):
        try:
            dials = ProfileDials(common=common, private=private, third=third, views=views)
        except ValueError:
            continue
        task, made = generate(dials, made), made + 1
        assert is_hidden_profile(task)
        assert (len(task.files), len(task.views)) == (common + private + third, views)
    assert made > 20


def test_the_proof_can_fail(tasks):
    task = tasks[0]
    for change, broken in (
        ({"truth": task.decoys}, "together"),
        ({"views": (tuple(task.files), *task.views[1:])}, "view 0"),
        ({"files": task.files | {"common 1": "It is raining."}}, "each fact"),
    ):
        assert any(claim.problem and broken in claim.text for claim in prove(task.model_copy(update=change)))


def test_tasks_do_not_move_and_another_seed_gives_others(tasks):
    assert tasks[0].fingerprint[:12] == "2170e0bcaa9d"
    other = generate(ProfileDials(seed=1), 0)
    assert (other.name, tasks[0].name) == ("hidden-seed1-001", "hidden-001") and other.files != tasks[0].files


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("private=4", "private can be at most 3"),
        ("common=3", "private must be more than common"),
        ("comon=3", 'Did you mean "common"?'),
        ("common=many", "valid integer"),
        ("limit=0", "limit"),
        ("seed=1,seed=2", "set twice"),
    ],
)
def test_dials_that_cannot_work_are_refused(cli, options, phrase):
    assert cli("run", "--model", "sim", "--task", f"hidden:{options}").refused(phrase)


def test_the_task_commands_take_the_generator(cli):
    assert "ok      view 2 alone favours the decoy" in cli("task", "check", "hidden").out
    assert "hidden-036" in cli("task", "list", "HIDDEN").out
    assert "truth: Felix\ndecoy: Priya" in cli("task", "show", "hidden:limit=1").out


def test_the_studys_config_makes_as_many_calls_as_its_design_says(cli):
    root = Path(__file__).parents[3]
    out = cli("run", root / "configs/hidden-study.toml", "--dry-run").out
    calls = re.search(r"SmolLM2-1.7B-Instruct +(\S+ to \S+)", out)[1]
    assert calls == "4,320 to 4,968"
