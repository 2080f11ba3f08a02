"""Reading a mirror set from its folder, and the rules that make its tasks a set.

By those rules, nobody who lacks the deciding facts is right in more than half of them. None of the rules
needs the code to be run.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, zip_longest
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ...errors import InputError
from ...text import suggest
from ..task import Layout, Task, TaskClaim, file_of
from ..toml_file import plain_keys
from .folder import (
    TEST,
    CommonSettings,
    Entry,
    Names,
    absolute,
    blaming,
    can_be_proved,
    files_under,
    folders_under,
    match_names,
    read_fix,
    read_manifest,
    read_program,
    require_inside,
)

SET_FORMAT = 1
LETTERS = ("a", "b", "c", "d")
LAYOUTS: dict[int, Layout] = {2: "outvoted", 4: "scattered"}  # by the number of tasks
BURIED_BYTES = 10_000


class TaskTable(BaseModel):
    """One task's table in set.toml, such as [tasks.a], as it is written."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    versions: Annotated[Names, Field(min_length=1)]
    truth: str
    fix: str
    decoy_fix: str


class SetManifest(CommonSettings):
    """The settings of set.toml, as they are written."""

    buried: bool = False
    suspects: Names
    tasks: dict[str, dict[str, Any]]

    @field_validator("tasks", mode="before")
    @classmethod
    def _lettered(cls, tasks: Any) -> dict[str, dict[str, Any]]:
        wanted = "a set has the tables [tasks.a] and [tasks.b], or [tasks.a] to [tasks.d]."
        if not (isinstance(tasks, dict) and all(isinstance(table, dict) for table in tasks.values())):
            raise ValueError(wanted)
        tables = {letter: plain_keys(table) for letter, table in sorted(plain_keys(tasks).items())}
        if len(tables) not in LAYOUTS or tuple(tables) != LETTERS[: len(tables)]:
            raise ValueError(f"{wanted} This one has {', '.join(tables) or 'none'}.")
        return tables

    @model_validator(mode="before")
    @classmethod
    def _report_at_the_top(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if "report" not in settings:
            raise ValueError(
                '"report" is missing. A set\'s tasks have the same report: set it above their tables.'
            )
        return settings


def read_set(folder: Path) -> dict[str, Entry]:
    """A set's tasks by their letters. A broken rule of sets is not an error here, but a failed claim."""
    path = folder / "set.toml"
    require_inside(folder, path)
    with blaming(str(path), SetManifest):
        manifest = SetManifest.model_validate(read_manifest(path, SET_FORMAT))
    tables = {letter: _read_table(folder, letter, table) for letter, table in manifest.tasks.items()}
    programs = {letter: read_program(folder, *table.versions) for letter, table in tables.items()}
    tests = _version_tests(folder)

    # Names are looked up in all the tasks, so that one which a task lacks shows as a difference of outline.
    every_file = sorted({name for files, _ in programs.values() for name in files})
    every_location = sorted({location for _, outline in programs.values() for location in outline})
    with blaming(str(path), SetManifest):
        views = tuple(
            match_names("view file", view, every_file, "src/ or a version") for view in manifest.views
        )
        suspects = match_names("suspect", manifest.suspects, every_location)
        if len(suspects) != 2:
            raise ValueError(f"suspects must name two locations, and it names {len(suspects)}.")

    entries = {}
    for letter, table in tables.items():
        with blaming(f"{path}, [tasks.{letter}]", TaskTable):
            truth = match_names("truth", [table.truth], suspects, "suspects")
        decoys = tuple(suspect for suspect in suspects if suspect not in truth)
        files, outline = programs[letter]
        fix, decoy_fix = (read_fix(folder, part, files) for part in (table.fix, table.decoy_fix))
        task = Task(
            name=f"{absolute(folder).name}-{letter}",
            kind="decoy",
            domain=manifest.domain,
            report=manifest.report,
            files=files,
            outline=outline,
            views=views,
            truth=truth,
            decoys=decoys,
            unproved=not can_be_proved(folder, decoys, fix, [decoy_fix]),
            set=absolute(folder).name,
            layout=LAYOUTS[len(tables)],
            buried=manifest.buried,
        )
        added = {name: files[name] for name in _version_files(folder, table) if name in files}
        own_tests = [tests[version] for version in table.versions if version in tests]
        entries[letter] = Entry(task, folder, fix, [decoy_fix], added, own_tests)

    tasks = [entry.task for entry in entries.values()]
    claims = _claims_of(manifest, tasks, _data_files(folder, tables.values()))
    return {
        letter: replace(entry, task=_among(entry.task, tasks), set_claims=claims)
        for letter, entry in entries.items()
    }


def differing_files(tasks: Sequence[Task]) -> list[str]:
    names = sorted({name for task in tasks for name in task.files})
    return [name for name in names if len({task.files.get(name) for task in tasks}) > 1]


def view_bytes(task: Task, view: int) -> int:
    return len("".join(_contents(task, view)).encode())


def suspects_files(task: Task) -> set[str]:
    return {file_of(location) for location in (*task.truth, *task.decoys)}


def _read_table(folder: Path, letter: str, settings: dict[str, Any]) -> TaskTable:
    """A task's table, with its versions and fixes given as paths within the set's folder."""

    def part(what: str, name: str, parent: str) -> str:
        [found] = match_names(what, [name], folders_under(folder, parent), f"{parent}/")
        return f"{parent}/{found}"

    with blaming(f"{folder / 'set.toml'}, [tasks.{letter}]", TaskTable):
        # A report here is left for `_report_problem`, which says why it cannot be.
        table = TaskTable.model_validate({key: value for key, value in settings.items() if key != "report"})
        return TaskTable(
            versions=tuple(dict.fromkeys(part("version", name, "versions") for name in table.versions)),
            truth=table.truth,
            fix=part("fix", table.fix, "fixes"),
            decoy_fix=part("decoy_fix", table.decoy_fix, "fixes"),
        )


def _version_files(folder: Path, table: TaskTable) -> dict[str, str]:
    """Each file that a task's versions add, with the version that adds it."""
    found: dict[str, str] = {}
    for version in table.versions:
        for name, _ in files_under(folder, version):
            if found.setdefault(name, version) != version:
                raise InputError(
                    f"{folder}: {found[name]} and {version} both have {name}, and one task names them both. "
                    "Keep it in one."
                )
    return found


def _data_files(folder: Path, tables: Iterable[TaskTable]) -> set[str]:
    """The files of the tasks' versions that are not Python."""
    found = set()
    for table in tables:
        for name, version in _version_files(folder, table).items():
            if not name.endswith((".py", ".pyc")):
                found.add(f"{version}/{name}")
    return found


def _version_tests(folder: Path) -> dict[str, str]:
    """The test of each version that has one. A misnamed test is refused, since it would never be run."""
    wanted = {
        f"versions/{name}": f"test_{name.replace('-', '_')}.py".lower()
        for name in folders_under(folder, "versions")
    }
    found = {path.name.lower(): path.name for path in folder.glob("test_*.py") if path.name != TEST}
    if stray := sorted(found.keys() - set(wanted.values())):
        raise InputError(
            f"{folder / found[stray[0]]} is the test of no version. {suggest(stray[0], wanted.values())}"
        )
    return {version: found[test] for version, test in wanted.items() if test in found}


def _among(task: Task, tasks: list[Task]) -> Task:
    """The task with its mirror and its evidence, which follow from the other tasks of its set."""
    evidence = tuple(sorted(suspects_files(task).union(differing_files(tasks))))
    return task.model_copy(update={"mirror": _mirror_of(task, tasks), "evidence": evidence})


def _mirror_of(task: Task, tasks: Sequence[Task]) -> str | None:
    """The task that differs in the first deciding view alone, so that each is the other's mirror."""
    first = _deciding_views(tasks)[:1]
    return next((other.name for other in tasks if first and _deciding_views([task, other]) == first), None)


def _deciding_views(tasks: Sequence[Task]) -> list[int]:
    """The numbers of the views that are not the same in all of the tasks."""
    differing = set(differing_files(tasks))
    return [number for number, view in enumerate(tasks[0].views) if not differing.isdisjoint(view)]


def _claims_of(manifest: SetManifest, tasks: Sequence[Task], data_files: Collection[str]) -> list[TaskClaim]:
    """Check each rule of sets. `data_files` are the files of the set's versions that are not Python."""
    first = tasks[0]
    problems = {
        "the tasks have the same report": _report_problem(manifest),
        "the tasks have the same outline": _outline_problem(tasks),
        "the suspects' files are the same in every task": _suspects_problem(tasks),
        "one view holds both suspects": _suspect_view_problem(first),
        "only what is in a view differs": _unseen_problem(tasks, data_files),
    }
    if first.layout == "outvoted":
        problems["two seats hold the same view, and only the third view differs"] = _outvoted_problem(tasks)
    else:
        rule = "one view is always the same, and the other two each have two versions"
        problems[rule] = _scattered_problem(tasks)
    problems["the labels are swapped when any one view changes"] = _labels_problem(tasks)
    if first.buried:
        problems["the deciding fact is buried in a view of 10 KB or more"] = _buried_problem(tasks)
    return [TaskClaim(rule, problem) for rule, problem in problems.items()]


def _suspect_views(task: Task) -> list[int]:
    """The numbers of the views that hold both suspects."""
    return [number for number, view in enumerate(task.views) if suspects_files(task) <= set(view)]


def _report_problem(manifest: SetManifest) -> str | None:
    own = [letter for letter, table in manifest.tasks.items() if "report" in table]
    return f"[tasks.{own[0]}] sets its own report. Keep only the one above the tables." if own else None


def _outline_problem(tasks: Sequence[Task]) -> str | None:
    first, *others = tasks
    for other in others:
        if odd := sorted(first.files.keys() ^ other.files.keys()):
            has, lacks = (first, other) if odd[0] in first.files else (other, first)
            return f"{has.name} has {odd[0]}, and {lacks.name} does not. Give every task the same files."
        for ours, theirs in zip_longest(first.outline, other.outline, fillvalue="nothing more"):
            if ours != theirs:
                return (
                    f"{first.name} has {ours} where {other.name} has {theirs}. Every seat sees the outline, "
                    "so give each version the same locations in the same order."
                )
    return None


def _suspects_problem(tasks: Sequence[Task]) -> str | None:
    if differing := sorted(suspects_files(tasks[0]).intersection(differing_files(tasks))):
        return f"{differing[0]} differs. Keep it in src/ alone, and put what decides in another file."
    return None


def _suspect_view_problem(task: Task) -> str | None:
    if _suspect_views(task):
        return None
    return f"no view has {' and '.join(sorted(suspects_files(task)))}. A seat must be able to weigh the two."


def _unseen_problem(tasks: Sequence[Task], data_files: Collection[str]) -> str | None:
    if unseen := sorted(set(differing_files(tasks)).difference(*tasks[0].views)):
        return f"{unseen[0]} differs and is in no view, so no team could read it. Add it to a deciding view."
    if data_files:
        return f"{min(data_files)} is not Python, so no seat could read it. Move it to src/, or remove it."
    return None


def _outvoted_problem(tasks: Sequence[Task]) -> str | None:
    views = tasks[0].views
    if len(views) != 3:
        return _not_three(tasks[0])
    alike = [pair for pair in combinations(_suspect_views(tasks[0]), 2) if views[pair[0]] == views[pair[1]]]
    if not alike:
        return (
            "no two views list the same files in the same order, with both suspects among them. Seats with "
            "different views may split, and the third seat's vote would then win with no talk."
        )
    if differing := [name for name in differing_files(tasks) if name in views[alike[0][0]]]:
        return f"{differing[0]} differs, and is in the view that two seats hold. Keep it to the third view."
    if not _deciding_views(tasks):
        return "no view differs. Give the two tasks different versions of a file in the third view."
    return None


def _scattered_problem(tasks: Sequence[Task]) -> str | None:
    views, deciding = tasks[0].views, _deciding_views(tasks)
    if len(views) != 3:
        return _not_three(tasks[0])
    if len(deciding) != 2:
        return (
            f"{len(deciding)} of the views differ among the tasks. Two must, and the suspects' view must not."
        )
    if set(_suspect_views(tasks[0])) <= set(deciding):
        return "the view that is always the same must hold both suspects."
    for number in deciding:
        if (versions := len({_contents(task, number) for task in tasks})) != 2:
            return f"view {number} ({', '.join(views[number])}) has {versions} versions. Give it two."
    for one, other in combinations(tasks, 2):
        if not _deciding_views([one, other]):
            return f"{one.name} and {other.name} have the same views. Use each of the four combinations once."
    return None


def _not_three(task: Task) -> str:
    return f"a set has three views, and this one has {len(task.views)}."


def _labels_problem(tasks: Sequence[Task]) -> str | None:
    for one, other in combinations(tasks, 2):
        changed = _deciding_views([one, other])
        if len(changed) == 1 and one.truth == other.truth:
            return (
                f"{one.name} and {other.name} differ in view {changed[0]} alone, and {one.truth[0]} is the "
                "truth in both. Each suspect must be the truth in one of them."
            )
    return None


def _buried_problem(tasks: Sequence[Task]) -> str | None:
    for task in tasks:
        sizes = [view_bytes(task, number) for number in _deciding_views(tasks)]
        if (largest := max(sizes, default=0)) < BURIED_BYTES:
            return (
                f"the largest deciding view of {task.name} has {largest:,} bytes. Make it {BURIED_BYTES:,} "
                "or more, or set buried = false."
            )
    return None


def _contents(task: Task, view: int) -> tuple[str, ...]:
    return tuple(task.files.get(name, "") for name in task.views[view])
