"""Proving a task's labels: what must hold, and what to tell the author when it does not."""

from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .fixes import Fix, combine, read_decoy_fixes, read_fix
from .sources import TEST, require_inside
from .task import Task
from .trial import Outcome, Trials


@dataclass(frozen=True)
class Claim:
    """One thing that the labels assert. `problem` says why it does not hold, if it does not."""

    text: str
    problem: str | None = None


def prove_all(
    tasks: Mapping[Path, Task], trials: Trials, jobs: int
) -> Generator[tuple[Task, list[Claim]], None, None]:
    """Prove `jobs` tasks at a time, and yield them in the order given."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from pool.map(lambda folder: (tasks[folder], list(prove(folder, tasks[folder], trials))), tasks)
    finally:
        trials.stop.set()
        pool.shutdown(cancel_futures=True)


def prove(folder: Path, task: Task, trials: Trials) -> Iterator[Claim]:
    """Check each claim in turn. It stops where a later claim would only repeat a problem."""
    if not (folder / TEST).is_file():
        yield Claim("the task has a test", f"add {TEST}, a pytest file that fails on the reported bug.")
        return
    require_inside(folder, folder / TEST)
    as_given = _expect(
        "the test fails as given", "fails", trials.run(folder, {}), "Make it reproduce the bug."
    )
    yield as_given
    if as_given.problem:
        return

    fix = read_fix(folder, "fix", task.files)
    if not fix.files:
        yield Claim("the task has a true fix", "put the corrected files in fix/, named as in src/.")
        return
    yield Claim("the true fix changes just the truth", _mismatch(fix, task))
    cure = _expect(
        "the test passes with the true fix", "passes", trials.run(folder, fix.files), "Mend fix/ or the test."
    )
    yield cure
    if cure.problem:
        return

    decoy_fixes = read_decoy_fixes(folder, task.files)
    for decoy in task.decoys:
        if not any(decoy in decoy_fix.locations for decoy_fix in decoy_fixes):
            yield Claim(f"{decoy} has a fix", "add a folder under decoy_fixes/ whose files change it.")
    for decoy_fix in decoy_fixes:
        yield from _prove_decoy(folder, task, trials, decoy_fix, fix)


def _mismatch(fix: Fix, task: Task) -> str | None:
    if set(fix.locations) == set(task.truth):
        return None
    # A method that was missing from a plain class has no location, so only its file can be checked.
    altered = fix.files.keys() & task.files.keys()
    if not fix.locations and altered == {location.partition("::")[0] for location in task.truth}:
        return None
    return (
        f"it changes {', '.join(fix.locations) or 'no location in src/'}, and the truth is "
        f"{', '.join(task.truth)}. Mend fix/ or the truth in task.toml."
    )


def _prove_decoy(folder: Path, task: Task, trials: Trials, decoy_fix: Fix, fix: Fix) -> Iterator[Claim]:
    part = decoy_fix.part
    decoys = ", ".join(location for location in decoy_fix.locations if location in task.decoys)
    if not decoys:
        touched = ", ".join(decoy_fix.locations) or "no location in src/"
        yield Claim(f"{part} fixes a decoy", f"it changes {touched}. Mend it or the decoys in task.toml.")
        return
    if truth := [location for location in decoy_fix.locations if location in task.truth]:
        yield Claim(f"{part} leaves the truth alone", f"it changes {truth[0]}. Undo that part of it.")
        return
    alone = trials.run(folder, decoy_fix.files)
    yield _expect(f"the test still fails with {part}", "fails", alone, f"So {decoys} is no decoy.")

    # A fix that merely breaks the program would fail the test too, and prove nothing.
    text = f"the test passes with {part} and the true fix"
    if (both := combine(task.files, fix, decoy_fix)) is None:
        yield Claim(text, "they rewrite the same statement, so they cannot be combined. Keep them apart.")
    else:
        yield _expect(text, "passes", trials.run(folder, both), "The decoy's fix must not add a bug.")


def _expect(text: str, result: str, outcome: Outcome, advice: str) -> Claim:
    if outcome.result == result:
        return Claim(text)
    if outcome.result == "broke":
        return Claim(text, outcome.detail)
    return Claim(text, f"it {outcome.result}{f' ({outcome.detail})' if outcome.detail else ''}. {advice}")
