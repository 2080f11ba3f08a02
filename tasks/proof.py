"""Proving a task's labels by running its test. Only this module executes a task's code."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from .errors import TaskError
from .folder import read_sources, require_inside
from .symbols import changed
from .task import Task

TEST = "test_bug.py"


@dataclass(frozen=True)
class Claim:
    """One thing that the labels assert. `problem` says why it does not hold, if it does not."""

    text: str
    problem: str | None = None


def prove(folder: Path, task: Task, timeout: float) -> Iterator[Claim]:
    """Check each claim in turn, every test run in a fresh copy of the source."""
    if not (folder / TEST).is_file():
        yield Claim("the task has a test", f"add {TEST}, a pytest file that fails on the reported bug.")
        return
    require_inside(folder, folder / TEST)

    def expect(text: str, outcome: str, files: dict[str, str], otherwise: str) -> Claim:
        seen, detail = _run_test(folder, files, timeout)
        if seen == outcome:
            return Claim(text)
        return Claim(text, f"it {seen}{detail}. {otherwise}" if seen != "broke" else detail)

    yield expect("the test fails as given", "fails", {}, "Make it reproduce the report.")

    fix, touched = _read_fix(folder, "fix", task)
    if not fix:
        yield Claim("the task has a true fix", "put the corrected files in fix/, named as in src/.")
        return
    mismatch = f"it changes {', '.join(touched) or 'nothing'}. Mend fix/ or the truth in task.toml."
    yield Claim("the true fix changes just the truth", None if set(touched) == set(task.truth) else mismatch)
    yield expect("the test passes with the true fix", "passes", fix, "Mend fix/ or the test.")

    parts = [f"decoy_fixes/{path.name}" for path in sorted(folder.glob("decoy_fixes/*/"))]
    decoy_fixes = {part: _read_fix(folder, part, task) for part in parts}
    for decoy in task.decoys:
        own = {part: files for part, (files, touched) in decoy_fixes.items() if decoy in touched}
        if not own:
            yield Claim(f"{decoy} has a fix", "add a folder under decoy_fixes/ whose files change it.")
        for part, files in own.items():
            yield expect(f"the test still fails with {part}", "fails", files, f"So {decoy} is no decoy.")
            # A fix that merely breaks the program would fail the test too, and prove nothing.
            if files.keys().isdisjoint(fix):
                text = f"the test passes with {part} and the true fix"
                yield expect(text, "passes", files | fix, "The decoy's fix must not add a bug.")


def _read_fix(folder: Path, part: str, task: Task) -> tuple[dict[str, str], list[str]]:
    """The files that a fix really alters, and the locations in them."""
    files = {name: text for name, text in read_sources(folder, part).items() if text != task.files.get(name)}
    try:
        return files, changed(task.files, files)
    except TaskError as error:
        raise TaskError(f"{folder / part}/{error}") from None


def _run_test(folder: Path, files: dict[str, str], timeout: float) -> tuple[str, str]:
    """Whether the test "passes", "fails" or "broke" with `files` laid over src/, and a detail."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        copy, report, ini = (Path(temporary, name) for name in ("src", "report.xml", "pytest.ini"))
        shutil.copytree(folder / "src", copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        shutil.copyfile(folder / TEST, copy / TEST)
        for name, text in files.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).unlink(missing_ok=True)
            (copy / name).write_text(text, encoding="utf-8")
        ini.touch()
        # The task's code gets none of the user's keys, and the same hash order every time.
        env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        env |= {"PYTHONHASHSEED": "0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-P", "-m", "pytest", "-c", str(ini), f"--junitxml={report}", TEST]
        null = subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=copy, env=env, stdin=null, stdout=null, stderr=null, start_new_session=True
        )
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            return "broke", f"it did not end within {timeout:g} s. Mend the hang, or raise --timeout."
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return _read_report(report) if report.exists() else ("broke", "pytest ended without a result.")


def _read_report(report: Path) -> tuple[str, str]:
    results = ElementTree.parse(report)
    if (error := results.find(".//error")) is not None:
        lines = [line[1:].strip() for line in (error.text or "").splitlines() if line.startswith("E ")]
        return "broke", f"it could not start: {lines[-1] if lines else error.get('message')}"
    if (failure := results.find(".//failure")) is not None:
        first_line = failure.get("message", "").partition("\n")[0]
        return "fails", f" ({first_line:.200})"
    if len(results.findall(".//testcase")) == len(results.findall(".//skipped")):
        return "broke", f"no test ran. {TEST} needs a function named test_... that is not skipped."
    return "passes", ""
