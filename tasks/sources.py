"""Reading the Python files of a task, within its limits."""

import os
import re
from pathlib import Path

from .errors import TaskError
from .symbols import parse
from .toml_file import read_text

TEST = "test_bug.py"
MAX_SOURCE_BYTES = 200_000
MAX_FILES = 100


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
        if name.as_posix() == TEST:
            raise TaskError(f"{path}: the test belongs beside task.toml, where no agent sees it. Move it.")
        try:
            source = read_text(path)
        except ValueError as error:
            raise TaskError(f"{path}: {error}") from None
        size += len(source.encode())
        if size > MAX_SOURCE_BYTES or len(files) == MAX_FILES:
            raise TaskError(
                f"{root} is over the limit of {MAX_FILES} files and {MAX_SOURCE_BYTES:,} bytes of Python. "
                "Keep only the files that matter."
            )
        files[name.as_posix()] = checked(str(path), source)
    return dict(sorted(files.items()))


def checked(origin: str, source: str) -> str:
    """Valid Python, without blank lines around it. An error gives the line's number in `origin`."""
    parse(origin, source)
    return re.sub(r"\A\s*\n", "", source).rstrip() + "\n"


def require_inside(folder: Path, path: Path) -> None:
    """Source is sent to a model, so a link must not pull in a file from elsewhere."""
    if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        raise TaskError(f"{path} is a link that leaves the task's folder. Copy it in instead.")
