from deliberation.tasks.catalog import built_in
from deliberation.tasks.code.folder import load_folder

TASKS = {name: load_folder(folder) for name, folder in built_in().items()}


def test_every_built_in_task_is_proved(cli):
    result = cli("task", "check", "all", "--timeout", 120)
    assert "FAILED" not in result.out and "Set aside" not in result.out
    assert result.out.endswith(f"{len(TASKS)} of {len(TASKS)} tasks proved.\n")
    assert result.status == 0


def test_there_are_a_dozen_of_each_kind_over_several_domains():
    for kind in ("standard", "decoy"):
        tasks = [task for task in TASKS.values() if task.kind == kind]
        assert len(tasks) >= 12
        assert len({task.domain for task in tasks}) >= 3
        assert {task.one_view_suffices for task in tasks} == {True, False}
    assert len({task.fingerprint for task in TASKS.values()}) == len(TASKS)


def test_the_seats_that_see_the_truth_and_the_decoy_vary():
    assert {task.views_that_hold(task.truth) for task in TASKS.values()} == {1, 2, 3}
    assert {task.views_that_hold(task.decoys) for task in TASKS.values() if task.decoys} == {1, 2, 3}


def test_each_task_is_small_has_one_answer_and_is_split_among_three_seats():
    for name, task in TASKS.items():
        assert len(task.files) >= 3 and sum(map(len, task.files.values())) <= 4000, name
        assert len(task.truth) == 1 and not task.unproved, name
        assert len(task.views) == 3 and set().union(*task.views) == set(task.files), name
        assert all(set(view) != set(task.files) for view in task.views), name


def test_what_agents_see_of_the_default_task_stays_as_it_was_measured():
    assert (
        TASKS["async-race"].fingerprint == "857f11cd3f508676098e47815955025570f8a04c189e04e7b2fbcfa4bc946882"
    )
