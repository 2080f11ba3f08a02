"""Whether a patch passes a task's tests."""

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
    """A patch passes if it passes every test that the task's own fix does. Make one with `grader_for`."""

    entry: Entry
    trials: Trials
    required: frozenset[str]
    set_aside: frozenset[str]  # tests that pass neither with the task's fix nor without it

    def grade(self, changes: Mapping[str, str]) -> Grade:
        """`changes` are whole files, as `patch.apply` gives them."""
        if tests := self._tests_among(changes):
            return Grade(False, f"it edits {some(tests)}, which belongs to the tests.")
        trial = self.trials.run(self.entry, changes).without(self.set_aside)
        if not (lacking := self.required - _passing(trial)):
            return Grade(True)
        if trial.result == "passes":
            return Grade(False, f"{min(lacking)} was skipped, or did not run.")
        return Grade(False, _cause(trial))

    def _tests_among(self, changes: Mapping[str, str]) -> list[str]:
        """A task's author may have left a conftest.py or a test's helper in src/, for seats to read."""
        files = self.entry.task.files
        project = Revision({name: File(name, len(text), text.encode) for name, text in files.items()})
        return [name for name in changes if project.is_test(name) and name not in self.entry.fix.files]


def grader_for(entry: Entry, trials: Trials) -> Grader:
    """Runs the tests with the task's fix and without. Raises InputError if they cannot tell the two apart."""
    if not entry.bug_tests or not entry.fix.files:
        raise InputError(
            f"it has no {'fix' if entry.bug_tests else 'test'}. `deliberate task check` says more."
        )
    started = time.monotonic()
    fixed = trials.run(entry, entry.fix.files)
    trials = replace(
        trials, timeout=max(trials.timeout, math.ceil(TIME_SLACK * (time.monotonic() - started)))
    )
    unrelated: set[str] = set()
    if _passing(fixed):
        given = trials.run(entry, {})
        if not entry.task.set and _passing(fixed) - _passing(given):
            unrelated = given.named("fails", "broke") & fixed.named("fails", "broke")
        if (fixed := fixed.without(unrelated)).result == "passes":
            if _passing(fixed) <= _passing(given):
                raise InputError("its tests pass without any fix, so every patch would pass.")
            return Grader(entry, trials, frozenset(_passing(fixed)), frozenset(unrelated))
    raise InputError(f"its own fix does not pass in the sandbox: {_cause(fixed)}")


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
    """A test that passes, and then fails as it is torn down, is in both lists."""
    return trial.named("passes") - trial.named("fails", "broke")


def _cause(trial: Trial) -> str:
    return f"{trial.failed} fails: {trial.detail}" if trial.result == "fails" else trial.detail
