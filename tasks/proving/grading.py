"""Grading a patch: whether it passes a task's tests."""

import hashlib
import json
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...errors import InputError
from ...text import some
from ..code.folder import TESTBED, Entry, files_under, require_inside
from ..code.patch import Grade
from ..code.project import File, Revision
from .trial import Trial, Trials

TIME_SLACK = 3  # a patch may always take this many times as long as the task's own fix


@dataclass(frozen=True)
class Grader:
    """Grades one task's patches, which must pass every test that its own fix does. See `grader_for`."""

    entry: Entry
    trials: Trials
    required: frozenset[str]
    set_aside: frozenset[str]  # tests that pass neither with the task's fix nor without it

    def grade(self, changes: Mapping[str, str]) -> Grade:
        """The grade of a patch, whose `changes` are whole files, as `patch.apply` gives them."""
        if tests := self._tests_among(changes):
            return Grade(False, f"it edits {some(tests)}, which belongs to the tests.")
        trial = self.trials.run(self.entry, changes).without(self.set_aside)
        if not (lacking := self.required - _passing(trial)):
            return Grade(True)
        if trial.result == "passes":
            return Grade(False, f"{min(lacking)} was skipped, or did not run.")
        return Grade(False, _cause(trial))

    def _tests_among(self, changes: Mapping[str, str]) -> list[str]:
        """The changed files that belong to the tests, which an author may leave in src/ for seats to read."""
        files = self.entry.task.files
        project = Revision({name: File(name, len(text), text.encode) for name, text in files.items()})
        return [name for name in changes if project.is_test(name) and name not in self.entry.fix.files]


def grader_for(entry: Entry, trials: Trials) -> Grader:
    """Make a task's grader, by running its tests with the fix and without.

    It raises InputError if the tests cannot tell the two apart.
    """
    if not entry.bug_tests or not entry.fix.files:
        raise InputError(
            f"it has no {'fix' if entry.bug_tests else 'test'}. `deliberate task check` says more."
        )
    started = time.monotonic()
    fixed = trials.run(entry, entry.fix.files)
    trials = replace(
        trials, timeout=max(trials.timeout, math.ceil(TIME_SLACK * (time.monotonic() - started)))
    )
    if not _passing(fixed):
        raise InputError(f"its own fix does not pass in the sandbox: {_cause(fixed)}")
    given = trials.run(entry, {})
    unrelated: set[str] = set()
    if not entry.task.set and _passing(fixed) - _passing(given):
        unrelated = given.named("fails", "broke") & fixed.named("fails", "broke")
    fixed = fixed.without(unrelated)
    if fixed.result != "passes":
        raise InputError(f"its own fix does not pass in the sandbox: {_cause(fixed)}")
    if _passing(fixed) <= _passing(given):
        raise InputError("its tests pass without any fix, so every patch would pass.")
    return Grader(entry, trials, frozenset(_passing(fixed)), frozenset(unrelated))


def digest_of_tests(entry: Entry) -> str:
    """A hash of all in a task's folder that can change a grade, apart from its source."""
    paths = {
        f"{part}/{name}": path for part in (TESTBED, "src") for name, path in files_under(entry.folder, part)
    }
    paths = {name: path for name, path in paths.items() if name.removeprefix("src/") not in entry.task.files}
    paths |= {test: entry.folder / test for test in entry.tests if test not in entry.named_tests}
    digest = hashlib.sha256(json.dumps([entry.tests, sorted(entry.fix.files.items())]).encode())
    for test in entry.tests:
        digest.update(entry.overlay.get(test, "").encode())  # a generated task's test is in no file
    for name, path in sorted(paths.items()):
        if "__pycache__" not in name:
            require_inside(entry.folder, path)
            digest.update(json.dumps(name).encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]


def _passing(trial: Trial) -> set[str]:
    """The tests that pass outright. One that fails as it is torn down is also reported as passing."""
    return trial.named("passes") - trial.named("fails", "broke")


def _cause(trial: Trial) -> str:
    return f"{trial.failed} fails: {trial.detail}" if trial.result == "fails" else trial.detail
