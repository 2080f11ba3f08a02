"""A task together with what its folder holds for proving it: the tests, the true fix and decoys' fixes."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from ..task import Task
from .changes import changed, same_program
from .files import TEST, read_sources


@dataclass(frozen=True)
class Fix:
    part: str  # its place in the task's folder
    files: dict[str, str]  # only those that it adds or really alters
    locations: list[str]


def make_fix(part: str, source: Mapping[str, str], files: Mapping[str, str]) -> Fix:
    altered = {
        name: text
        for name, text in files.items()
        if name not in source or not same_program(name, source[name], text)
    }
    return Fix(part, altered, changed(source, altered))


def read_fix(folder: Path, part: str, source: Mapping[str, str]) -> Fix:
    return make_fix(part, source, read_sources(folder, part))


def combine(source: Mapping[str, str], one: Fix, other: Fix) -> dict[str, str] | None:
    """The files with both fixes made, or None if the two rewrite the same statement."""
    files = one.files | other.files
    for name in one.files.keys() & other.files.keys():
        # One layout for all three, or a fix that also reformats the file would collide with any other.
        lines, *versions = (
            ast.unparse(ast.parse(text)).splitlines()
            for text in (source.get(name, ""), one.files[name], other.files[name])
        )
        edits = {
            (start, end, tuple(version[first:last]))
            for version in versions
            for tag, start, end, first, last in SequenceMatcher(None, lines, version, False).get_opcodes()
            if tag != "equal"
        }
        untouched = len(lines)
        for start, end, replacement in sorted(edits, reverse=True):
            if end > untouched:
                return None
            lines[start:end], untouched = replacement, start
        files[name] = "\n".join(lines) + "\n"
    return files


@dataclass(frozen=True)
class Claim:
    """One thing that a task or a set asserts. `problem` says why it does not hold, if it does not."""

    text: str
    problem: str | None = None
    remark: str | None = None  # what the author should know, though it holds


@dataclass(frozen=True)
class Entry:
    task: Task
    folder: Path  # it holds src/ and the tests; the tasks of a mirror set share one
    fix: Fix
    decoy_fixes: Sequence[Fix]
    # Files that are laid over src/: a mirror task's versions, or the whole of a generated task.
    overlay: dict[str, str] = field(default_factory=dict)
    # Only a task of a mirror set has these.
    version_tests: Sequence[str] = ()
    set_claims: Sequence[Claim] = ()
    # And only a task that is in no set has these: files of testbed/, or single tests in them.
    named_tests: Sequence[str] = ()
    # The files that cure each of a trace task's other flawed handlers, by its location.
    rival_fixes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def bug_tests(self) -> list[str]:
        return [*self.named_tests, *([TEST] if (self.folder / TEST).is_file() else [])]

    @property
    def tests(self) -> list[str]:
        """The bug's tests come last, so that their failure cannot hide a failure of a version's test."""
        return [*self.version_tests, *self.bug_tests]

    @property
    def is_built_in(self) -> bool:
        return self.folder.resolve().is_relative_to(Path(__file__).resolve().parents[1] / "suite")
