import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from deliberation.tasks.catalog import GROUPS, built_in, built_in_sets, load

MANUAL = (Path(__file__).parents[2] / "docs/tasks.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def tasks():
    return load("mirror")


@pytest.fixture(scope="module")
def sets(tasks):
    """One task of each set."""
    return {task.set: task for task in tasks}


def test_every_built_in_set_is_proved(cli, tasks):
    result = cli("task", "check", "mirror", "--timeout", 120)
    assert "FAILED" not in result.out
    assert result.out.endswith(f"{len(tasks)} of {len(tasks)} tasks proved.\n")
    assert result.status == 0


def test_there_are_sixteen_pairs_and_four_fours_in_six_domains_and_a_third_are_buried(sets):
    layouts = Counter(task.layout for task in sets.values())
    assert layouts["outvoted"] >= 16 and layouts["scattered"] >= 4
    assert len({task.domain for task in sets.values()}) >= 6
    assert 3 * sum(task.buried for task in sets.values()) >= len(sets)


def test_no_name_report_or_program_is_used_twice(tasks, sets):
    names = [*GROUPS, *built_in(), *built_in_sets(), *(task.name for task in tasks)]
    assert len(set(names)) == len(names) and all(re.fullmatch("[a-z]+(-[a-z]+)*", name) for name in names)
    assert len({task.report for task in sets.values()}) == len(sets)
    assert len({task.fingerprint for task in tasks}) == len(tasks)


def test_a_team_holds_every_file_and_no_seat_holds_all_the_evidence(tasks):
    for task in tasks:
        assert set().union(*task.views) == set(task.files), task.name
        assert task.one_view_suffices is False and not task.unproved, task.name


def test_the_manuals_example_describes_the_set_that_it_is_taken_from(tmp_path):
    folder = shutil.copytree(built_in_sets()["lost-top-ups"], tmp_path / "lost-top-ups")
    [example] = [block for block in re.findall("```toml(.*?)```", MANUAL, re.S) if "suspects" in block]
    (folder / "set.toml").write_text(example)
    for shown, real in zip(load(str(folder)), load("lost-top-ups"), strict=True):
        assert real.report.startswith(shown.report)
        assert shown.model_dump(exclude={"report"}) == real.model_dump(exclude={"report"})
