"""Listing, searching and reading one view of a task.

A toolbox is given the texts of the view's files and nothing else. A path is only a key among them, and a
search is for plain text, so no look can reach the disk or another view, or take long.

What a tool says becomes part of later calls' keys, so changing its words makes users pay again.
"""

import hashlib
import json
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict

from ...text import count
from ..task import Task
from .symbols import owners_of_lines

MAX_RESULT = 4000  # characters
MAX_LINE = 200  # characters of a line of source, a path or a text to search for
LONGEST_RESULT = MAX_RESULT + 3 * MAX_LINE  # with its summary
FEW_FILES = 60  # a folder with no more than these is listed to the bottom
MOST_TOOLBOXES = 64


class Look(BaseModel):
    """One use of a tool, as a seat asks for it."""

    model_config = ConfigDict(frozen=True)

    tool: Annotated[Literal["list", "search", "read"], BeforeValidator(lambda name: str(name).lower())]
    path: str = ""
    text: str = ""  # to search for
    line: int = 1  # to read from


class Result(NamedTuple):
    summary: str  # one line, such as: read shop/fees.py, lines 1 to 80 of 214
    body: str = ""
    read: tuple[str, ...] = ()  # the locations of which `read` showed a line


class Toolbox:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = dict(sorted(files.items()))
        # Forked runs take the same looks, and so does every replay.
        self.use = lru_cache(256)(self._use)
        self._owners = lru_cache(256)(lambda name: owners_of_lines(name, self.files[name]))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.files).encode()).hexdigest()

    def _use(self, look: Look) -> Result:
        file, _, symbol = look.path.strip().replace("\\", "/").partition("::")
        path = posixpath.normpath(file.strip("/") or ".")
        names = [name for name in self.files if path in (".", name) or name.startswith(f"{path}/")]
        if not names:
            return Result(f"{look.tool} {_quoted(look.path)}: there is no such path among your files")
        if look.tool == "search":
            return self._search(path, names, look.text)
        if names != [path]:
            return self._list_folder(path, names)
        return self._list_file(path) if look.tool == "list" else self._read(path, symbol, look.line)

    def _list_folder(self, path: str, names: list[str]) -> Result:
        if len(names) <= FEW_FILES:
            entries = names
        else:
            top = posixpath.commonpath(names)
            depth = len(top.split("/")) + 1 if top else 1
            parts = Counter("/".join(name.split("/")[:depth]) for name in names)
            folders = [f"{part}/ ({count(n, 'file')})" for part, n in parts.items() if part not in self.files]
            entries = folders + [part for part in parts if part in self.files]
        return Result(f"list {path}: {count(len(names), 'file')}", _fitted(entries, "Search for the rest."))

    def _list_file(self, name: str) -> Result:
        entries = [f"{location}, line {number}" for location, number in self._starts(name).items()]
        summary = f"list {name}: {count(len(entries), 'location')}"
        return Result(summary, _fitted(entries, "Search for the rest."))

    def _search(self, path: str, names: list[str], text: str) -> Result:
        asked, sought = f"search {path} for {_quoted(text)}", text.strip().lower()
        if not sought or "\n" in sought or len(sought) > MAX_LINE:
            return Result(f"{asked}: the text must be one line of 1 to {MAX_LINE} characters")
        holding = [name for name in names if sought in self.files[name].lower()]
        hits = self._hits(holding, sought)
        found = f"found in {count(len(holding), 'file')}" if holding else "not found"
        return Result(f"{asked}: {found}", _fitted(hits, "Search a smaller folder, or for a longer text."))

    def _hits(self, names: list[str], sought: str) -> Iterator[str]:
        for name in names:
            for number, line in self._lines(name):
                if sought in line.lower():
                    yield f"{self._owners(name).get(number, name)}, line {number}: {line.strip()[:MAX_LINE]}"

    def _read(self, name: str, symbol: str, line: int) -> Result:
        lines = list(self._lines(name))
        first = self._starts(name).get(f"{name}::{symbol}", max(line, 1))
        if first > len(lines):
            return Result(f"read {name}: it has only {count(len(lines), 'line')}")
        owners, room = self._owners(name), MAX_RESULT
        shown: list[str] = []
        read: list[str] = []
        for number, text in lines[first - 1 :]:
            entry = f"{number} {text[:MAX_LINE]}"
            if len(text) > MAX_LINE:
                entry += " [cut]"
            owner = owners.get(number)
            begins = [owner] if owner and owner not in read else []
            room -= sum(len(part) + 2 for part in (entry, *begins))
            if room < 0 and shown:
                break
            shown.append(entry)
            read += begins
        summary = f"read {name}, lines {first} to {first + len(shown) - 1} of {len(lines)}"
        return Result(summary, "\n".join([f"Locations: {', '.join(read) or 'none'}", *shown]), tuple(read))

    def _lines(self, name: str) -> Iterator[tuple[int, str]]:
        return enumerate(self.files[name].removesuffix("\n").split("\n"), 1)

    def _starts(self, name: str) -> dict[str, int]:
        """The first line of each location in a file."""
        starts: dict[str, int] = {}
        for number, location in sorted(self._owners(name).items()):
            starts.setdefault(location, number)
        return starts


_TOOLBOXES: dict[tuple[str, tuple[str, ...]], Toolbox] = {}


def toolbox(task: Task, view: tuple[str, ...]) -> Toolbox:
    """The toolbox for one view of a task. The latest are kept, with the results that they remember."""
    key = task.fingerprint, view
    if key not in _TOOLBOXES:
        if len(_TOOLBOXES) == MOST_TOOLBOXES:
            del _TOOLBOXES[next(iter(_TOOLBOXES))]
        _TOOLBOXES[key] = Toolbox({name: task.files[name] for name in view})
    return _TOOLBOXES[key]


def _fitted(entries: Iterable[str], advice: str) -> str:
    """As many entries as fit in a result, and the advice if there are more. The rest are never made."""
    shown, room = [], MAX_RESULT
    for entry in entries:
        room -= len(entry) + 1
        if room < 0:
            shown.append(f"There are more. {advice}")
            break
        shown.append(entry)
    return "\n".join(shown)


def _quoted(text: str) -> str:
    return json.dumps(text[:MAX_LINE], ensure_ascii=False)
