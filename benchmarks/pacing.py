"""How much of a rate limit `deliberate run` uses, and how often it is refused, against the tests' stand-in.

Run from the checkout, on a quiet machine, for about four minutes:  .venv/bin/python -m benchmarks.pacing
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import isolate, measure
from tests.server import Limits, Server, of_length

LATENCY = 1.0
PLENTY = 10**8
# Requests, input tokens and output tokens a minute; the seconds of them that a bucket holds; and replicates.
CASES = {
    "1,000 requests a minute": ((1000, PLENTY, PLENTY), 60, 45),
    "the same, enforced over 2 s": ((1000, PLENTY, PLENTY), 2, 30),
    "300,000 input tokens a minute": ((4000, 300_000, PLENTY), 60, 15),
    "120,000 output tokens a minute": ((4000, PLENTY, 120_000), 60, 14),
    "the same, enforced over 5 s": ((4000, PLENTY, 120_000), 5, 10),
}


def paced(out, limits, burst, replicates):
    with Server(LATENCY, keep=False) as server:
        server.script, server.limits = of_length(400), Limits(*limits, burst=burst)
        flags = ("--replicates", replicates, "--base-url", server.url, "--out", out)
        measure("-m", "deliberation", "run", "--model", "claude-sonnet-5-5", *flags)
    return server.limits


def main(folder):
    isolate(folder)
    good = True
    with ThreadPoolExecutor(3) as threads:  # each case mostly waits
        results = threads.map(lambda name: paced(folder / name, *CASES[name]), CASES)
        for name, limits in zip(CASES, results, strict=True):
            used, refused = limits.share_used(), limits.share_refused()
            good &= (ok := used >= 0.85 and refused < 0.05)
            figures = f"{len(limits.admitted):>5} calls {used:7.1%} used {refused:6.1%} refused"
            print(f"{name:<32}{figures}   {'ok' if ok else 'MISSED'}")
    return good


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(temporary)))
