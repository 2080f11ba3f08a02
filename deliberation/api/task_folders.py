"""Finding the folders of an experiment's tasks, which hold the tests that the experiment does not."""

import os
from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..store.facts import Facts
from ..tasks.catalog import is_built_in, is_on_disk, own_first, read
from ..tasks.entry import Entry
from ..tasks.source import Source
from ..text import some, suggest


def tasks_with_patches(facts: Facts) -> list[str]:
    if not (names := sorted({run.task for run in facts.runs if run.id in facts.patch_turns})):
        raise InputError(
            f"{facts.folder} holds no patches. Add them with `deliberate run DIR --patches`, and see their "
            "price first with --dry-run."
        )
    return names


def named_tasks(facts: Facts, specs: Iterable[str]) -> dict[str, Entry | None]:
    """The tasks with patches that `--task` names, or all. One that is named by its folder has that."""
    known = tasks_with_patches(facts)
    named: dict[str, Entry | None] = {}
    for spec in specs:
        if not is_on_disk(spec) and (stored := _stored_as(facts, spec, known)):
            named |= dict.fromkeys(stored)
            continue
        readable = is_on_disk(spec) or (is_built_in(spec) and not Source.named_by(spec))
        entries = read(own_first(spec)).values() if readable else ()
        if not (found := {entry.task.name: entry for entry in entries if entry.task.name in known}):
            raise InputError(f'this experiment has no patches for "{spec}". {suggest(spec, known)}')
        named |= found
    return named or dict.fromkeys(known)


def folder_of(facts: Facts, name: str, given: Entry | None) -> Entry:
    """Raises InputError unless it still holds the source that the seats saw."""
    # A trace task's name is enough to make it again.
    source = (
        name if facts.design.tasks[name].route else own_first(facts.design.task_sources[name], facts.folder)
    )
    if not given and not is_built_in(source) and not is_on_disk(source := str(facts.folder / source)):
        place = os.path.realpath(source)
        raise InputError(f"its folder is no longer at {place}. Name the folder with --task DIR.")
    entry = given or next(iter(read(source).values()))
    then, now = facts.design.tasks[name].files, entry.task.files
    if changed := [f"src/{file}" for file in sorted(then | now) if then.get(file) != now.get(file)]:
        raise InputError(
            f"{entry.folder} differs from what the seats saw, in {some(changed)}. Undo the change, or name "
            "a folder with the old source in --task DIR."
        )
    return entry


def _stored_as(facts: Facts, spec: str, known: Sequence[str]) -> list[str]:
    wholes = {name: facts.design.whole_of(facts.design.tasks[name]) for name in known}
    return [name for name in known if spec.lower() in (name.lower(), wholes[name].lower())]
