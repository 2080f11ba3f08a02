"""`curve` and `report` on 10,000 simulated runs against 1,000, and how long the page takes to open.

Run from the checkout, on a quiet machine:  .venv/bin/python -m benchmarks.reporting [FOLDER]
A folder keeps the simulated experiments for the next time.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import deliberation
from benchmarks.harness import measure, verdict

REPLICATES = {"small": 6, "large": 60}  # of 28 tasks and 6 policies


def seconds_to_open(page):
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        tab.goto(page.resolve().as_uri())
        tab.wait_for_selector("#viewer .seat")
        return time.perf_counter() - began


def main(folder):
    for size, replicates in REPLICATES.items():
        runs = deliberation.run(
            model="sim/spread=1", task="all", replicates=replicates, out=folder / size
        ).runs
        print(f"{size}: {len(runs):,} runs")
    holds = []
    for command in ("curve", "report"):
        small, large = (measure("-m", "deliberation", command, folder / size) for size in REPLICATES)
        print(f"{command}: {small}, then {large}")
        holds.append(verdict(f"{command}, time", large.seconds / small.seconds, 12))
        holds.append(verdict(f"{command}, peak memory in GB", large.megabytes / 1024, 1))
    for size in REPLICATES:
        page = folder / size / "report.html"
        print(f"{size} page: {page.stat().st_size / 1e6:.1f} MB, opens in {seconds_to_open(page):.1f} s")
    return all(holds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(sys.argv[1] if sys.argv[1:] else temporary)))
