"""Finding tasks by name, group or path, and the reasons for a built-in task's answer key."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..text import suggest
from .code.folder import Entry, absolute, load_folder, read_folder
from .code.sets import LETTERS, read_set
from .code.traces.dials import read_name
from .code.traces.generator import trace_named
from .source import GENERATORS, TRACE, Source
from .task import Task

SUITE = Path(__file__).resolve().parent / "suite"
GROUPS = ("all", "decoy", "standard", "mirror")
EVERYTHING = ("all", "mirror")  # `all` leaves the mirror sets out, so that what it costs does not change


def load(spec: str) -> list[Task]:
    """The tasks that one `--task` value stands for. Raises InputError."""
    return list(resolve(spec).values())


def resolve(spec: str) -> dict[str, Task]:
    """Those tasks, each under the value that names it alone: a built-in name or an absolute path."""
    entries = read(spec)
    require_sound(entries.values())
    return {own: entry.task for own, entry in entries.items()}


def require_sound(entries: Iterable[Entry]) -> None:
    for entry in entries:
        if broken := next((claim for claim in entry.set_claims if claim.problem), None):
            raise InputError(
                f'{entry.folder} breaks a rule of mirror sets, "{broken.text}": {broken.problem}'
            )


def read(spec: str) -> dict[str, Entry]:
    """Like `resolve`, for proving tasks and not for running them: a set that breaks a rule is let through."""
    if trace := trace_named(spec):
        return {trace.name: trace.entry}
    whole, letter = _split(spec)
    entries = {}
    for folder in find(whole):
        if not (folder / "set.toml").is_file():
            entries[folder.name if is_built_in(spec) else str(absolute(folder))] = read_folder(folder)
            continue
        if (folder / "task.toml").exists():
            raise InputError(f"{folder} has both a task.toml and a set.toml. Keep one.")
        members = read_set(folder)
        if letter and letter not in members:
            raise InputError(
                f'the set {absolute(folder).name} has no task "{letter}". {suggest(letter, members)}'
            )
        for each in [letter] if letter else members:
            own = members[each].task.name if is_built_in(spec) else str(absolute(folder) / each)
            entries[own] = members[each]
    return entries


def built_in() -> dict[str, Path]:
    """The folders of the built-in tasks that are in no set."""
    return {path.parent.name: path.parent for path in sorted(SUITE.glob("*/task.toml"))}


def built_in_sets() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(SUITE.glob("mirror/*/set.toml"))}


def is_built_in(spec: str) -> bool:
    """A bare name means the built-in task, set or group, or a generator. `./name` means a folder."""
    if source := Source.named_by(spec):
        return not source.path
    names = (*GROUPS, *built_in(), *built_in_sets())
    return spec.lower() in names or bool(_in_built_in_set(spec) or read_name(spec))


def own_first(spec: str, here: Path = Path()) -> str:
    """A user's task folder in `here` keeps its bare name if a release after the first took that name."""
    first_release = ("all", "decoy", "standard", *built_in())
    taken = is_built_in(spec) and spec.lower() not in first_release
    # Users could write mirror sets only before the trace tasks took their names.
    manifests = ("task.toml", "set.toml") if spec.lower().startswith(TRACE) else ("task.toml",)
    is_own = taken and any((here / spec / manifest).is_file() for manifest in manifests)
    return f"./{spec}" if is_own else spec


def is_on_disk(spec: str) -> bool:
    """Whether a path leads anywhere. One task of a set, `my-set/a`, is no file, so its set answers for it."""
    return Path(_split(spec)[0]).expanduser().exists()


def find(spec: str) -> list[Path]:
    """The folders of a group, a task that is in no set, or a whole set."""
    suite, sets, name = built_in(), built_in_sets(), spec.lower()
    if folder := (suite | sets).get(name):
        return [folder]
    if name == "mirror":
        return list(sets.values())
    if name in GROUPS:
        return [folder for folder in suite.values() if name == "all" or name == load_folder(folder).kind]
    path = Path(spec).expanduser()
    if path.name in ("task.toml", "set.toml") and path.is_file():
        return [path.parent]
    if spec and path.is_dir():
        return [path]
    if path.is_file():
        raise InputError(
            f"{spec} is not a task or a file of questions. Save questions as .csv, .tsv, .json, .jsonl or "
            ".parquet."
        )
    raise InputError(
        f'"{spec}" is neither a built-in task nor a folder. '
        + suggest(spec, [*GROUPS, *GENERATORS, *suite, *sets])
    )


def _split(spec: str) -> tuple[str, str | None]:
    """`lost-top-ups-a` or `my-set/a` as the set and the letter. Any other value has no letter."""
    if found := _in_built_in_set(spec):
        return found
    path = Path(spec).expanduser()
    if path.name != spec and not path.exists() and (path.parent / "set.toml").is_file():
        return str(path.parent / "set.toml"), path.name.lower()
    return spec, None


def _in_built_in_set(spec: str) -> tuple[str, str] | None:
    name, _, letter = spec.lower().rpartition("-")
    return (name, letter) if letter in LETTERS and name in built_in_sets() else None


def reasons(task: Task) -> dict[str, str]:
    """Its TOML file's comments on the "truth", the "decoy" or "both", if it is still the built-in task."""
    if task.depth:
        return _on_the_route(task, task.depth)
    folder = (built_in_sets() if task.set else built_in()).get(task.unit)
    if folder is None or _content(task) not in map(_content, load(task.unit)):
        return {}
    if task.set:
        return {"both": _comment(folder / "set.toml", f"[tasks.{task.name.rpartition('-')[2]}]")}
    return {kind: _comment(folder / "task.toml", kind) for kind in ("truth", "decoy")}


def _on_the_route(task: Task, depth: int) -> dict[str, str]:
    hops = " ".join(f"Hop {number}: {hop.location} {hop.does}." for number, hop in enumerate(task.route, 1))
    return {
        "truth": f"It is hop {depth} of the request's route, and no later hop undoes its damage.",
        "decoy": "It is on the request's route and is flawed, but a later hop undoes its damage.",
        "both": f"The request enters at {task.route[0].topic}. {hops}",
    }


def _comment(file: Path, above: str) -> str:
    found = re.search(rf"((?:^# .*\n)+){re.escape(above)}", file.read_text(encoding="utf-8"), re.MULTILINE)
    return " ".join(line.removeprefix("# ") for line in found[1].splitlines()) if found else ""


def _content(task: Task) -> tuple[object, ...]:
    return task.name, task.fingerprint, task.truth, task.decoys
