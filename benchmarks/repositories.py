"""`task new` and `task check` on real releases, and how `task new` and a search grow with a repository.

Run from the checkout:
    .venv/bin/python -m benchmarks.repositories growth
    .venv/bin/python -m benchmarks.repositories releases DIR PYTHON

`releases` has pip fetch source distributions into DIR, and runs their tests with PYTHON. That interpreter
needs: 'pytest<9' pytest-timeout pytest-xprocess markupsafe trio ephemeral-port-reserve cryptography watchdog
"""

import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import timeit
from pathlib import Path

from deliberation.tasks.code.tools import Look, Toolbox
from tests.tasks.repositories import git, history

# A library, and its releases in order. Each is compared with the one before. All are releases of fixes.
RELEASES = [
    ("jinja2", "3.1.2", "3.1.3", "3.1.4", "3.1.5", "3.1.6"),
    ("werkzeug", "3.0.4", "3.0.5", "3.0.6"),
    ("werkzeug", "3.1.1", "3.1.2", "3.1.3"),
    ("pyparsing", "3.2.1", "3.2.2", "3.2.3"),
]
FUNCTION = '''
def step_{0}_{1}(orders, limit={1}):
    """The orders that are still open, with what is owed on each, up to a limit."""
    found = []
    for order in orders:
        if order.status != "closed" and len(found) < limit:
            found.append((order.number, order.total - order.paid))
    return found
'''


def deliberate(*arguments):
    """Its output, and the CPU seconds that it and its children took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "deliberation", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout + done.stderr, sum(after[:2]) - sum(before[:2])


def search_seconds(files):
    """The best of five, for a text that is nowhere, so that every file is searched to its end."""
    search = Look(tool="search", text="order.refunded")
    return min(timeit.repeat(lambda: Toolbox(files).use(search), timer=time.process_time, number=1))


def growth(scratch):
    seconds, searches = [], []
    for size, functions in ((500, 34), (5_000, 34), (10_001, 1)):
        files = {
            f"app/p{n % 20}/m{n}.py": "".join(FUNCTION.format(n, each) for each in range(functions))
            for n in range(size)
        }
        repo = scratch / f"repo{size}"
        history(files, {"app/p0/m0.py": files["app/p0/m0.py"].replace("<", "<=", 1)}, repo=repo)
        out, took = deliberate("task", "new", scratch / f"task{size}", "--repo", repo, "--commit", "HEAD")
        seconds.append(took)
        searches.append(search_seconds(files))
        megabytes = sum(map(len, files.values())) / 1e6
        print(f"{size:,} files, {megabytes:.1f} MB: {took:.1f} CPU s. {out.splitlines()[0]:.90}", flush=True)
    print(f"Ten times the files take {seconds[1] / seconds[0]:.1f} times as long. The limit is 12.")
    small, large, _ = searches
    print(f"A search takes {small:.3f} s and {large:.3f} s, or {large / small:.1f} times as long.")


def commit_release(name, version, cache, repo):
    def fetched():
        return [path for path in cache.iterdir() if path.name.lower() == f"{name}-{version}.tar.gz"]

    if not fetched():
        options = ["--quiet", "--no-deps", "--no-binary", name, "--dest", cache]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, f"{name}=={version}"], check=True)
    with tempfile.TemporaryDirectory() as unpacked, tarfile.open(fetched()[0]) as archive:
        archive.extractall(unpacked, filter="data")
        git("rm", "-r", "--quiet", "--ignore-unmatch", ".", repo=repo)
        shutil.copytree(next(Path(unpacked).iterdir()), repo, dirs_exist_ok=True)
    history({}, repo=repo)


def releases(scratch, cache, python):
    Path(cache).mkdir(parents=True, exist_ok=True)
    proved = []
    for name, first, *later in RELEASES:
        repo = scratch / f"{name}-{first}"
        history({"empty": ""}, repo=repo)
        commit_release(name, first, Path(cache), repo)
        for version in later:
            commit_release(name, version, Path(cache), repo)
            task = scratch / f"task-{name}-{version}"
            out, took = deliberate("task", "new", task, "--repo", repo, "--commit", "HEAD")
            size = sum(path.stat().st_size for path in task.glob("src/**/*.py"))
            print(f"== {name} {version}: {size / 1000:,.0f} KB, {took:.1f} CPU s\n{out}")
            offered = [line for line in out.splitlines() if line.startswith("  tests = ")]
            if offered:
                with (task / "task.toml").open("a") as file:
                    file.write(offered[0])
                out, _ = deliberate("task", "check", task, "--python", python, "--timeout", 900)
                print(out, flush=True)
            proved.append("1 of 1 task proved" in out)
    print(f"{sum(proved)} of {len(proved)} are proved by the release's own tests.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"growth": growth, "releases": releases}[sys.argv[1]](Path(folder), *sys.argv[2:])
