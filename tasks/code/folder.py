"""Reading a task from its folder, in steps that a mirror set's folder shares."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ...errors import InputError
from ...text import suggest
from ..task import Kind, Task, file_of
from ..toml_file import explain, read_toml
from .entry import Entry, Fix, read_fix
from .files import TEST, TESTBED, folders_under, read_sources, require_inside
from .symbols import locations
from .views import spell_out

FORMAT = 2  # it added testbed/, `tests`, and folders in views
MAX_REPORT_CHARACTERS = 20_000
NEUTRAL_REPORT = "The program sometimes does the wrong thing. Find the place that has to change."


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class CommonSettings(BaseModel):
    """What task.toml and set.toml both say."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    format: int = Field(1, ge=1)
    domain: Annotated[str, BeforeValidator(_lower)] = "general"
    report: str = Field(min_length=1, max_length=MAX_REPORT_CHARACTERS)
    views: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field(min_length=1)


class Manifest(CommonSettings):
    """task.toml, as written."""

    kind: Annotated[Kind, BeforeValidator(_lower)]
    truth: Annotated[Names, Field(min_length=1)]
    decoys: Names = ()
    evidence: Names = ()
    tests: Names = ()


def load_folder(folder: Path) -> Task:
    return read_folder(folder).task


def read_folder(folder: Path) -> Entry:
    """Read and validate a task. None of its code is run."""
    path = folder / "task.toml"
    if not path.is_file():
        raise InputError(f"{folder} is not a task: it has no task.toml or set.toml.")
    files, outline = read_program(folder)
    require_inside(folder, path)
    fix = read_fix(folder, "fix", files)
    decoy_fixes = [
        read_fix(folder, f"decoy_fixes/{name}", files) for name in folders_under(folder, "decoy_fixes")
    ]
    with blaming(str(path), Manifest):
        manifest = Manifest.model_validate(read_settings(path, FORMAT))
        decoys = resolve("decoy", manifest.decoys, outline)
        tests = _find_tests(folder / TESTBED, manifest.tests) if manifest.tests else []
        task = Task(
            name=absolute(folder).name,
            kind=manifest.kind,
            domain=manifest.domain,
            report=manifest.report,
            files=files,
            outline=outline,
            views=tuple(resolve("view file", spell_out(view, files), files) for view in manifest.views),
            truth=resolve("truth", manifest.truth, outline),
            decoys=decoys,
            evidence=resolve("evidence file", manifest.evidence, files),
            unproved=not can_be_proved(folder, decoys, fix, decoy_fixes, tests),
        )
        _require_consistent_labels(task)
    return Entry(task, folder, fix, decoy_fixes, named_tests=tests)


def read_program(folder: Path, *versions: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """The files and the outline of src/, with the named parts of the folder laid over it."""
    if not (files := read_sources(folder, "src", *versions)) or not (folder / "src").is_dir():
        raise InputError(f"{folder / 'src'} holds no .py file. Put the project's source there.")
    return files, tuple(location for file, source in files.items() for location in locations(file, source))


def can_be_proved(
    folder: Path, decoys: Iterable[str], fix: Fix, decoy_fixes: Iterable[Fix], tests: Collection[str] = ()
) -> bool:
    fixed = {location for each in decoy_fixes for location in each.locations}
    return bool((tests or (folder / TEST).is_file()) and fix.files) and fixed.issuperset(decoys)


def has_placeholder(task: Task) -> bool:
    return task.report.split() == NEUTRAL_REPORT.split()


def _find_tests(testbed: Path, names: Iterable[str]) -> list[str]:
    if not (known := [path.relative_to(testbed).as_posix() for path in testbed.rglob("*.py")]):
        raise ValueError(f"tests names files of {TESTBED}/, which holds no .py file. Put them there.")
    parts = (name.partition("::") for name in names)
    return [resolve("test", [file], known, f"{TESTBED}/")[0] + colons + test for file, colons, test in parts]


def absolute(folder: Path) -> Path:
    """The last part is kept even if it is a link, since a task is named by it."""
    return Path(os.path.normpath(folder.parent.resolve() / folder.name))


def read_settings(path: Path, newest: int) -> dict[str, Any]:
    settings = read_toml(path)
    # Before anything else, since a later format may have settings that this release would call mistakes.
    if isinstance(version := settings.get("format"), int) and version > newest:
        raise ValueError(f"it is in format {version}, and this release reads {newest}. Upgrade deliberation.")
    return settings


@contextmanager
def blaming(place: str, model: type[BaseModel]) -> Iterator[None]:
    """Turns a mistake in the settings into a InputError that says where it is."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{place}: {explain(error, model)}") from None
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None


def resolve(
    what: str, names: Iterable[str], choices: Collection[str], within: str = "src/"
) -> tuple[str, ...]:
    """Files or locations as a person typed them, spelt as in `choices`. Raises ValueError."""
    resolved = []
    for name in names:
        plain = name.replace("\\", "/").removeprefix("./")
        matches = [plain] if plain in choices else [c for c in choices if c.lower() == plain.lower()]
        if len(matches) != 1:
            last = plain.replace("::", ".").rpartition(".")[2]
            same_ending = [c for c in choices if "::" in c and c.endswith((f".{last}", f"::{last}"))]
            raise ValueError(f'{what} "{name}" is not in {within}. {suggest(plain, same_ending or choices)}')
        resolved.append(matches[0])
    return tuple(dict.fromkeys(resolved))


def _require_consistent_labels(task: Task) -> None:
    if both := sorted(set(task.truth) & set(task.decoys)):
        raise ValueError(f'"{both[0]}" is both truth and a decoy. Keep it in one list.')
    if task.kind == "decoy" and not task.decoys:
        raise ValueError('a decoy task needs "decoys". List one, or set kind = "standard".')
    if task.kind == "standard" and task.decoys:
        raise ValueError('a standard task has no decoys. Remove them, or set kind = "decoy".')
    if task.evidence:
        if lacking := sorted({file_of(location) for location in task.truth} - set(task.evidence)):
            raise ValueError(f'evidence must include "{lacking[0]}", which holds the truth.')
        if unseen := sorted(set(task.evidence).difference(*task.views)):
            raise ValueError(f'evidence file "{unseen[0]}" is in no view, so no team could read it.')
