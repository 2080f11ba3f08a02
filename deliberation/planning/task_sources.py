"""Taking the tasks of a generator, or the questions of a file, into an experiment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError
from ..paths import seen_from
from ..store.design import Design
from ..tasks.questions.data_set import Notify
from ..tasks.source import Source, sample
from ..tasks.task import Task
from ..text import count
from .settings import Settings


def load_source(source: Source, settings: Settings, design: Design, notify: Notify) -> list[tuple[Task, str]]:
    """The tasks that are asked for, each with its source as the store keeps it. Raises InputError."""
    limit, kept = settings.limit or source.limit, source.limited(None)
    if source.path:
        kept = replace(kept, origin=seen_from(settings.folder, source.path))
        held = {
            name: design.tasks[name] for name, one in design.task_sources.items() if kept.has_origin_of(one)
        }
        tasks = sample(_read_file(source, held, settings.seed, notify), limit, settings.seed, held)
        if limit and limit > len(tasks):
            notify(f"{source.origin} has only {count(len(tasks), 'question')}, and all are used.")
    else:
        tasks = list(source.limited(limit).read(settings.seed, notify))
    # Its options may be spelt anew, and it must stay one source for `task_values` to count its tasks.
    if kept.has_origin_of(before := design.task_sources.get(tasks[0].name, "")):
        design.task_sources |= {name: str(kept) for name, old in design.task_sources.items() if old == before}
    return [(task, str(kept)) for task in tasks]


def _read_file(source: Source, held: dict[str, Task], seed: int, notify: Notify) -> Sequence[Task]:
    """`held` are the questions that the experiment has from it already."""
    if held and source.path and not source.path.exists():
        notify(f"{source.origin} is not there. This experiment's own copies of its questions are used.")
        return list(held.values())
    tasks = source.read(seed, notify)
    if gone := sorted(held.keys() - {task.name for task in tasks}):
        raise InputError(
            f"{source.origin} no longer has {count(len(gone), 'question')} that this experiment ran, such as "
            f'{gone[0]} ("{held[gone[0]].report:.60}"). Undo the change, or choose another --out.'
        )
    return tasks


def task_values(design: Design) -> list[str]:
    """The stored tasks as experiment.toml gives them. A generator or a file says how many it has given."""
    folders = {value for name, value in design.task_sources.items() if design.tasks[name].is_from_a_folder}
    return [
        str(source.limited(number)) if value not in folders and (source := Source.named_by(value)) else value
        for value, number in Counter(design.task_sources.values()).items()
    ]
