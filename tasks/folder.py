"""Loading a task from its folder."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from .errors import TaskError
from .symbols import symbols
from .task import Kind, Task
from .toml_file import explain, read_text, read_toml, suggest

MAX_SOURCE_BYTES = 200_000
MAX_FILES = 100
MAX_LOCATIONS = 400
MAX_REPORT_CHARACTERS = 20_000


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Manifest(BaseModel):
    """task.toml, as written."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    kind: Annotated[Kind, BeforeValidator(_lower)]
    domain: Annotated[str, BeforeValidator(_lower)] = "general"
    report: str = Field(min_length=1, max_length=MAX_REPORT_CHARACTERS)
    views: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field(min_length=1)
    truth: Annotated[Names, Field(min_length=1)]
    decoys: Names = ()


def load_folder(folder: Path) -> Task:
    """Read and validate a task. None of its code is run."""
    path = folder / "task.toml"
    if not path.is_file():
        raise TaskError(f"{folder} is not a task: it has no task.toml.")
    if not (files := read_sources(folder, "src")):
        raise TaskError(f"{folder / 'src'} holds no .py file. Put the project's source there.")
    try:
        outline = tuple(location for file, source in files.items() for location in symbols(file, source))
    except TaskError as error:
        raise TaskError(f"{folder / 'src'}/{error}") from None
    if len(outline) > MAX_LOCATIONS:
        raise TaskError(
            f"{folder / 'src'} has {len(outline)} locations, over the limit of {MAX_LOCATIONS}. "
            "Keep only the files that matter."
        )
    require_inside(folder, path)
    try:
        manifest = Manifest.model_validate(read_toml(path))
        task = Task(
            name=Path(os.path.normpath(folder.absolute())).name,
            kind=manifest.kind,
            domain=manifest.domain,
            report=manifest.report,
            files=files,
            outline=outline,
            views=tuple(_resolve("view file", view, files) for view in manifest.views),
            truth=_resolve("truth", manifest.truth, outline),
            decoys=_resolve("decoy", manifest.decoys, outline),
        )
        _require_consistent_labels(task)
    except ValidationError as error:
        raise TaskError(f"{path}: {explain(error, Manifest)}") from None
    except ValueError as error:
        raise TaskError(f"{path}: {error}") from None
    return task


def read_sources(folder: Path, part: str) -> dict[str, str]:
    """The Python files under one part of a task's folder, by relative path."""
    root = folder / part
    require_inside(folder, root)
    files: dict[str, str] = {}
    size = 0
    for path in root.rglob("*"):
        name = path.relative_to(root)
        if any(step.startswith(".") for step in name.parts):
            continue
        require_inside(folder, path)
        if path.suffix != ".py" or not path.is_file():
            continue
        try:
            files[name.as_posix()] = source = read_text(path).strip("\n") + "\n"
        except ValueError as error:
            raise TaskError(f"{path}: {error}") from None
        size += len(source.encode())
        if size > MAX_SOURCE_BYTES or len(files) > MAX_FILES:
            raise TaskError(
                f"{root} is over the limit of {MAX_FILES} files and {MAX_SOURCE_BYTES:,} bytes of Python. "
                "Keep only the files that matter."
            )
    return dict(sorted(files.items()))


def require_inside(folder: Path, path: Path) -> None:
    """Source is sent to a model, so a link must not pull in a file from elsewhere."""
    if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        raise TaskError(f"{path} is a link that leaves the task's folder. Copy it in instead.")


def _resolve(what: str, names: tuple[str, ...], choices: Collection[str]) -> tuple[str, ...]:
    resolved = []
    for name in names:
        plain = name.replace("\\", "/").removeprefix("./")
        matches = [plain] if plain in choices else [c for c in choices if c.lower() == plain.lower()]
        if len(matches) != 1:
            last = plain.replace("::", ".").rpartition(".")[2]
            same_ending = [c for c in choices if "::" in c and c.endswith((f".{last}", f"::{last}"))]
            raise ValueError(f'{what} "{name}" is not in src/. {suggest(plain, same_ending or choices)}')
        resolved.append(matches[0])
    return tuple(dict.fromkeys(resolved))


def _require_consistent_labels(task: Task) -> None:
    if both := sorted(set(task.truth) & set(task.decoys)):
        raise ValueError(f'"{both[0]}" is both truth and a decoy. Keep it in one list.')
    if task.kind == "decoy" and not task.decoys:
        raise ValueError('a decoy task needs "decoys". List one, or set kind = "standard".')
    if task.kind == "standard" and task.decoys:
        raise ValueError('a standard task has no decoys. Remove them, or set kind = "decoy".')
