"""Reading the Python files of a task within its limits, and what their paths say about their imports."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from ...errors import InputError
from ..toml_file import read_text
from .symbols import bare_parse, locations

TEST = "test_bug.py"
TESTBED = "testbed"
MAX_SOURCE_BYTES = 100_000_000
MAX_FILES = 10_000


def read_sources(folder: Path, *parts: str) -> dict[str, str]:
    """The Python files under some parts of a task's folder, by path within the part. A later part wins."""
    paths: dict[str, Path] = {}
    for part in parts:
        python = ((name, path) for name, path in files_under(folder, part) if path.suffix == ".py")
        paths.update(islice(python, MAX_FILES + 1))  # enough to refuse a huge folder without walking it all
    size = sum(path.stat().st_size for path in paths.values())
    if len(paths) > MAX_FILES or size > MAX_SOURCE_BYTES:
        raise InputError(
            f"{folder / ' with '.join(parts)} is over the limit of {MAX_FILES:,} files and "
            f"{MAX_SOURCE_BYTES:,} bytes of Python. Keep only the files that matter."
        )
    files: dict[str, str] = {}
    for name, path in sorted(paths.items()):
        if name == TEST:
            raise InputError(
                f"{path}: the test belongs beside task.toml or set.toml, where no agent sees it. Move it."
            )
        try:
            source = read_text(path, MAX_SOURCE_BYTES)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        files[name] = checked(str(path), source)
    return files


def files_under(folder: Path, part: str) -> Iterator[tuple[str, Path]]:
    """Each file of one part, with its path within the part. Hidden files are left out."""
    root = folder / part
    require_inside(folder, root)
    for path in root.rglob("*"):
        name = path.relative_to(root)
        if not any(step.startswith(".") for step in name.parts):
            if path.is_symlink():
                require_inside(folder, path)
            if path.is_file():
                yield name.as_posix(), path


def folders_under(folder: Path, part: str) -> list[str]:
    return sorted(path.name for path in folder.glob(f"{part}/[!.]*") if path.is_dir())


def checked(origin: str, source: str) -> str:
    """Valid Python, without blank lines around it. An error gives the line's number in `origin`."""
    text = re.sub(r"\A\s*\n", "", source).rstrip() + "\n"
    try:
        locations(origin, text)
    except InputError:
        bare_parse(origin, source)  # fails too, and counts the blank lines
        raise
    return text


def require_inside(folder: Path, path: Path) -> None:
    """Source is sent to a model, so a link must not pull in a file from elsewhere."""
    if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        raise InputError(f"{path} is a link that leaves the task's folder. Copy it in instead.")


def root_of(name: str, files: Collection[str]) -> PurePosixPath:
    """The folder that a file is imported from: the nearest one above it that is no package."""
    folders = PurePosixPath(name).parents
    return next((folder for folder in folders if f"{folder}/__init__.py" not in files), folders[-1])


def import_roots(files: Collection[str], fixed: Iterable[str]) -> tuple[list[str], list[str]]:
    """The folders to search before the interpreter's own, and those to search after them.

    Only the code under test goes first, so that an example or a vendored copy hides no installed library.
    """
    folders = {folder for name in files for folder in PurePosixPath(name).parents}
    sources = [folder for folder in folders if folder.name == "src" and f"{folder}/__init__.py" not in files]
    under_test = {name: root_of(name, files) for name in fixed}
    packaged = [root for name, root in under_test.items() if root != PurePosixPath(name).parent]
    first = [".", "src", *sorted(map(str, sources)), *map(str, packaged)]
    others = {root_of(name, files) for name in files if name.endswith("/__init__.py")}
    last = sorted(set(map(str, others.union(under_test.values()))).difference(first))
    return list(dict.fromkeys(first)), last
