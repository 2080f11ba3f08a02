"""Finding tasks by name, kind or path."""

from pathlib import Path

from .errors import TaskError
from .folder import load_folder
from .toml_file import suggest

SUITE = Path(__file__).resolve().parent / "suite"
GROUPS = ("all", "decoy", "standard")


def built_in() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(SUITE.glob("*/task.toml"))}


def is_built_in(spec: str) -> bool:
    """A bare name means the built-in task or group. `./name` means a folder."""
    return spec.lower() in (*GROUPS, *built_in())


def find(spec: str) -> list[Path]:
    """The folders that one `--task` value stands for."""
    suite, name = built_in(), spec.lower()
    if name in suite:
        return [suite[name]]
    if name in GROUPS:
        return [folder for folder in suite.values() if name in ("all", load_folder(folder).kind)]
    path = Path(spec).expanduser()
    if path.name == "task.toml" and path.is_file():
        return [path.parent]
    if spec and path.is_dir():
        return [path]
    raise TaskError(f'"{spec}" is neither a built-in task nor a folder. {suggest(spec, [*suite, *GROUPS])}')
