"""The memory of one run, and two workers against one, through the command line. For Linux.

Usage: python benchmarks/foraging_workers.py
"""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def timed(scratch, out, arguments):
    command = [sys.executable, "-m", "deliberation", "rl", *arguments.split(), "--out", scratch / out]
    began = time.perf_counter()
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | {"XDG_CACHE_HOME": str(scratch)}
    )
    return time.perf_counter() - began


def main():
    with TemporaryDirectory() as name:
        scratch = Path(name)
        cold = timed(scratch, "cold", "train --task hard")
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
        warm = timed(scratch, "warm", "train --task hard")
        print(f"One run: {cold:.0f} s with nothing compiled, then {warm:.0f} s; at most {peak / 1e9:.2f} GB")
        # Two workers go first, so that whatever is left to compile counts against them.
        study = "study --task hard --mode ADAPTIVE --seeds 10 --workers"
        two, one = timed(scratch, "two", f"{study} 2"), timed(scratch, "one", f"{study} 1")
        print(f"Ten runs: {one:.0f} s with one worker and {two:.0f} s with two: {one / two:.2f} times")
        tables = {(scratch / out / "episodes.csv").read_bytes() for out in ("one", "two")}
        print("Their episodes are", "identical." if len(tables) == 1 else "DIFFERENT.")


if __name__ == "__main__":
    main()
