import pytest

from deliberation.errors import InputError
from deliberation.tasks.catalog import load

pytestmark = pytest.mark.usefixtures("no_plugins")

FEET, TENTHS = "versions/in-feet/", "versions/in-tenths/"
READ = "def read():\n    return {}\n"
VIEWS = '[["gauge.py"], ["gauge.py"], ["sensor.py"]]'
NOTES = {f"{FEET}notes.py": "x = 1", f"{TENTHS}notes.py": "x = 2"}
BURIED = {"domain": "buried = true\ndomain"}

REPORT = "the tasks have the same report"
OUTLINE = "the tasks have the same outline"
SUSPECTS = "the suspects' files are the same in every task"
TOGETHER = "one view holds both suspects"
SEEN = "only what is in a view differs"
OUTVOTED = "two seats hold the same view, and only the third view differs"
SCATTERED = "one view is always the same, and the other two each have two versions"
SWAPPED = "the labels are swapped when any one view changes"
LARGE = "the deciding fact is buried in a view of 10 KB or more"

# Each gives the set, its changed files, its edits to set.toml, the property, and what is said of it.
BROKEN = {
    "own report": (
        "pair",
        {},
        {"[tasks.b]": '[tasks.b]\nReport = "Feet."'},
        REPORT,
        "[tasks.b] sets its own",
    ),
    "another function": (
        "pair",
        {f"{FEET}sensor.py": "import os\ndef read_feet(): pass"},
        {},
        OUTLINE,
        "gauge-a has sensor.py::read where gauge-b has sensor.py::read_feet",
    ),
    "one more function": (
        "pair",
        {f"{FEET}sensor.py": "import os\ndef read(): pass\ndef reset(): pass"},
        {},
        OUTLINE,
        "gauge-a has nothing more where gauge-b has sensor.py::reset",
    ),
    "another order": (
        "pair",
        {f"{FEET}sensor.py": "def read(): pass\nimport os"},
        {},
        OUTLINE,
        "gauge-a has sensor.py::<module> where gauge-b has sensor.py::read",
    ),
    "one more file": (
        "pair",
        {f"{FEET}empty.py": ""},
        {'["sensor.py"]': '["sensor.py", "empty.py"]'},
        OUTLINE,
        "gauge-b has empty.py, and gauge-a does not",
    ),
    "a suspect differs": (
        "pair",
        {f"{FEET}gauge.py": "def scale(raw): pass\ndef label(raw): pass"},
        {},
        SUSPECTS,
        "gauge.py differs",
    ),
    "suspects apart": (
        "four",
        {"src/text.py": "def label(): pass"},
        {"gauge.py::label": "text.py::label", '["dial.py"]': '["dial.py", "text.py"]'},
        TOGETHER,
        "no view has gauge.py and text.py",
    ),
    "an unseen file differs": ("pair", NOTES, {}, SEEN, "notes.py differs and is in no view"),
    "data differs": (
        "pair",
        {f"{FEET}units.csv": "ft"},
        {},
        SEEN,
        "versions/in-feet/units.csv is not Python",
    ),
    "two views": ("pair", {}, {VIEWS: '[["gauge.py"], ["sensor.py"]]'}, OUTVOTED, "this one has 2"),
    "uninformed seats differ": (
        "pair",
        {"src/log.py": ""},
        {'[["gauge.py"],': '[["gauge.py", "log.py"],'},
        OUTVOTED,
        "no two views list the same files",
    ),
    "the majority is informed": (
        "pair",
        NOTES,
        {'["gauge.py"]': '["gauge.py", "notes.py"]'},
        OUTVOTED,
        "notes.py differs, and is in the view that two seats hold",
    ),
    "nothing differs": ("pair", {}, {'"in-feet"': '"in-tenths"'}, OUTVOTED, "no view differs"),
    "four views": ("four", {}, {'["dial.py"]': '["dial.py"], ["gauge.py"]'}, SCATTERED, "this one has 4"),
    "one view decides": ("four", {}, {'"fine"': '"coarse"'}, SCATTERED, "1 of the views"),
    "the suspects' seat is informed": (
        "four",
        {"src/log.py": ""},
        {'["gauge.py"], ["dial.py"]': '["log.py"], ["dial.py", "gauge.py"]'},
        SCATTERED,
        "must hold both suspects",
    ),
    "one seat sees both facts": (
        "four",
        {},
        {'["dial.py"]': '["dial.py", "sensor.py"]'},
        SCATTERED,
        "view 2 (dial.py, sensor.py) has 4 versions",
    ),
    "a combination twice": (
        "four",
        {},
        {'["fine", "feet"]': '["coarse", "tenths"]'},
        SCATTERED,
        "gauge-a and gauge-d have the same views",
    ),
    "a pair with one truth": (
        "pair",
        {},
        {'truth = "gauge.py::label"': 'truth = "gauge.py::scale"'},
        SWAPPED,
        "gauge-a and gauge-b differ in view 2 alone, and gauge.py::scale is the truth in both",
    ),
    "a four that one view decides": (
        "four",
        {},
        {'"fine", "feet"': '"tenths", "fine"', '"fine", "tenths"': '"feet", "fine"'},
        SWAPPED,
        "gauge-a and gauge-d differ in view 0 alone",
    ),
    "buried in little": ("pair", {}, BURIED, LARGE, "Make it 10,000 or more"),
    "buried in one task": (
        "pair",
        {f"{TENTHS}sensor.py": "import os\ndef read(): pass\n" + "#" * 10_000},
        BURIED,
        LARGE,
        "view of gauge-b has",
    ),
    "large but not deciding": (
        "pair",
        {"src/log.py": "#" * 10_000},
        BURIED | {'["gauge.py"]': '["gauge.py", "log.py"]'},
        LARGE,
        "view of gauge-a has",
    ),
}


@pytest.mark.parametrize(("size", "files", "edits", "rule", "detail"), BROKEN.values(), ids=BROKEN)
def test_a_set_that_breaks_a_property_is_not_loaded_and_check_names_it(
    cli, set_folder, size, files, edits, rule, detail
):
    folder = set_folder(size, files | {"test_bug.py": None}, edits)  # with no test, nothing has to be run
    for spec in (folder, folder / "a"):
        with pytest.raises(InputError) as refusal:
            load(str(spec))
        assert f'"{rule}": ' in str(refusal.value) and detail in str(refusal.value)
    assert f"FAILED  {rule}: " in cli("task", "check", folder).out


@pytest.mark.parametrize(("size", "tasks", "layout"), [("pair", 2, OUTVOTED), ("four", 4, SCATTERED)])
def test_a_sound_set_is_proved_once_and_then_task_by_task(cli, set_folder, size, tasks, layout):
    result = cli("task", "check", set_folder(size))
    for rule in (REPORT, OUTLINE, SUSPECTS, TOGETHER, SEEN, layout, SWAPPED):
        assert result.out.count(f"ok      {rule}\n") == 1
    assert result.out.count("ok      the test still fails with fixes/") == tasks
    assert result.out.count("ok      test_in_tenths.py passes as given") == (size == "pair")
    assert result.status == 0 and result.out.endswith(f"{tasks} of {tasks} tasks proved.\n")


def test_a_task_whose_tests_hold_is_not_proved_while_its_set_is_broken(cli, set_folder):
    result = cli("task", "check", set_folder(edits=BURIED) / "b")
    assert result.out.count("FAILED") == 1
    assert result.status == 1 and result.out.endswith("0 of 1 task proved.\n")


def test_a_set_may_be_buried_in_a_large_deciding_view(set_folder):
    edits = BURIED | {'["dial.py"]': '["dial.py", "log.py"]'}
    assert all(task.buried for task in load(str(set_folder("four", {"src/log.py": "#" * 10_000}, edits))))


FORBID = "def test_it(): assert {!r} not in open('gauge.py').read()"
UNSOUND = {
    "the version's test fails": (
        {"test_in_tenths.py": "def test_it(): assert 0"},
        "test_in_tenths.py passes as given: it fails",
    ),
    "only the version's test fails": (
        {"test_bug.py": "def test_it(): pass", "test_in_tenths.py": "def test_it(): assert 0"},
        "Only test_bug.py may show the bug",
    ),
    "the version's test is empty": ({"test_in_tenths.py": ""}, "no test ran. test_in_tenths.py needs"),
    "only the version has a test": ({"test_bug.py": ""}, "no test ran. test_bug.py needs"),
    "the fix breaks the version": (
        {"test_in_tenths.py": FORBID.format("per")},
        "passes with the true fix: test_in_tenths.py fails",
    ),
    "the decoy's fix breaks the version": (
        {"test_in_tenths.py": FORBID.format("unit")},
        "test_in_tenths.py passes with fixes/label: it fails",
    ),
    "the fix reaches into the version": (
        {"fixes/scale/sensor.py": READ.format(0)},
        "sensor.py::read, and the truth is gauge.py::scale. Mend fixes/scale/ or the truth in set.toml",
    ),
    "the decoy's fix changes nothing": (
        {"fixes/label/gauge.py": None, "fixes/label/notes.txt": ""},
        "fixes/label fixes a decoy: it changes no location",
    ),
}


@pytest.mark.parametrize(("files", "explanation"), UNSOUND.values(), ids=UNSOUND)
def test_an_unsound_task_of_a_set_is_rejected_with_the_reason(cli, set_folder, files, explanation):
    result = cli("task", "check", set_folder(files=files) / "a")
    assert result.status == 1 and explanation in result.out


def test_labels_that_are_swapped_the_wrong_way_round_are_rejected(cli, set_folder):
    edits = {
        'a]\nversions = ["in-tenths"]': 'a]\nversions = ["in-feet"]',
        'b]\nversions = ["in-feet"]': 'b]\nversions = ["in-tenths"]',
    }
    result = cli("task", "check", set_folder(edits=edits) / "a")
    assert result.status == 1 and "FAILED  the test passes with the true fix" in result.out
