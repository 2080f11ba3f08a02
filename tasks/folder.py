"""Loading a task from its folder."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from .errors import TaskError
from .fixes import read_decoy_fixes, read_fix
from .sources import TEST, read_sources, require_inside
from .symbols import symbols
from .task import Kind, Task
from .toml_file import explain, read_toml, suggest

FORMAT = 1
MAX_LOCATIONS = 400
MAX_REPORT_CHARACTERS = 20_000


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Manifest(BaseModel):
    """task.toml, as written."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    format: int = Field(FORMAT, ge=1)
    kind: Annotated[Kind, BeforeValidator(_lower)]
    domain: Annotated[str, BeforeValidator(_lower)] = "general"
    report: str = Field(min_length=1, max_length=MAX_REPORT_CHARACTERS)
    views: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field(min_length=1)
    truth: Annotated[Names, Field(min_length=1)]
    decoys: Names = ()
    evidence: Names = ()


def load_folder(folder: Path) -> Task:
    """Read and validate a task. None of its code is run."""
    path = folder / "task.toml"
    if not path.is_file():
        raise TaskError(f"{folder} is not a task: it has no task.toml.")
    if not (files := read_sources(folder, "src")):
        raise TaskError(f"{folder / 'src'} holds no .py file. Put the project's source there.")
    outline = tuple(location for file, source in files.items() for location in symbols(file, source))
    if len(outline) > MAX_LOCATIONS:
        raise TaskError(
            f"{folder / 'src'} has {len(outline)} locations, over the limit of {MAX_LOCATIONS}. "
            "Keep only the files that matter."
        )
    require_inside(folder, path)
    provable = (folder / TEST).is_file() and bool(read_fix(folder, "fix", files).files)
    fixed_decoys = {location for fix in read_decoy_fixes(folder, files) for location in fix.locations}
    try:
        manifest = _read_manifest(path)
        decoys = resolve("decoy", manifest.decoys, outline)
        task = Task(
            name=Path(os.path.normpath(folder.absolute())).name,
            kind=manifest.kind,
            domain=manifest.domain,
            report=manifest.report,
            files=files,
            outline=outline,
            views=tuple(resolve("view file", view, files) for view in manifest.views),
            truth=resolve("truth", manifest.truth, outline),
            decoys=decoys,
            evidence=resolve("evidence file", manifest.evidence, files),
            unproved=not (provable and fixed_decoys.issuperset(decoys)),
        )
        _require_consistent_labels(task)
    except ValidationError as error:
        raise TaskError(f"{path}: {explain(error, Manifest)}") from None
    except ValueError as error:
        raise TaskError(f"{path}: {error}") from None
    return task


def _read_manifest(path: Path) -> Manifest:
    settings = read_toml(path)
    # Before anything else, since a later format may have settings that this release would call mistakes.
    if isinstance(version := settings.get("format"), int) and version > FORMAT:
        raise ValueError(f"it is in format {version}, and this release reads {FORMAT}. Upgrade deliberation.")
    return Manifest.model_validate(settings)


def resolve(what: str, names: Iterable[str], choices: Collection[str]) -> tuple[str, ...]:
    """Files or locations as a person typed them, spelt as in `choices`. Raises ValueError."""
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
    if task.evidence:
        if lacking := sorted({location.partition("::")[0] for location in task.truth} - set(task.evidence)):
            raise ValueError(f'evidence must include "{lacking[0]}", which holds the truth.')
        if unseen := sorted(set(task.evidence).difference(*task.views)):
            raise ValueError(f'evidence file "{unseen[0]}" is in no view, so no team could read it.')
