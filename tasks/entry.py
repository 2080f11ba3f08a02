"""A task together with what its folder holds for proving it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .fixes import Fix
from .sources import TEST
from .task import Task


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
        return self.folder.resolve().is_relative_to(Path(__file__).resolve().with_name("suite"))
