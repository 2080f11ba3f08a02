"""The dry run's range with a pilot, against the bill for a study on other tasks.

Modelled: the tests' stand-in serves the calls, and bills them by the documented rules.
Run from the checkout:  .venv/bin/python -m benchmarks.pilot
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.cost import CHARACTERS_A_TOKEN, NEVER_CACHED
from benchmarks.harness import isolate
from deliberation.cost.dry_run import dry_run
from deliberation.engine import batches
from deliberation.engine.runner import run_experiment
from deliberation.settings.reading import read_settings
from deliberation.tasks.catalog import load
from tests.server import Say, Server, of_length

WIDEST = 3  # top over bottom, unless a live pilot stands for a batched study
LIVE, BATCH, LIVE_THEN_BATCH = (False, False), (True, True), (False, True)
# How the pilot and the study are sent, the cache's hit rate, its shortest prompt, and a reply's mean tokens.
CASES = {
    "live": (LIVE, 1, None, 400),
    "live, short replies": (LIVE, 1, None, 150),
    "live, long replies": (LIVE, 1, None, 1500),
    "live, 30% hits": (LIVE, 0.3, None, 400),
    "live, too short to cache": (LIVE, 1, NEVER_CACHED, 400),
    "batch": (BATCH, 1, None, 400),
    "batch, 30% hits": (BATCH, 0.3, None, 400),
    "batch, too short to cache": (BATCH, 1, NEVER_CACHED, 400),
    "live pilot, batch": (LIVE_THEN_BATCH, 1, None, 400),
    "the same, short replies": (LIVE_THEN_BATCH, 1, None, 150),
    "the same, 30% in batches": (LIVE_THEN_BATCH, 0.3, None, 400),
}


def seat(tokens):
    """Replies are from half as long to half as long again, one in twenty is malformed, and gates open."""

    def script(seen):
        if seen.digest[4] % 20 == 0 and not seen.repeat:
            return Say("not JSON " * (tokens // 4))
        own = [json.loads(text) for role, text in seen.texts if role == "assistant"]
        kept = (own[-1]["location"], own[-1]["confidence"]) if own and seen.digest[2] % 5 else ()
        length = round(tokens * (0.5 + seen.digest[3] / 255))
        return of_length(length, *kept, characters_a_token=CHARACTERS_A_TOKEN)(seen)

    return script


def measure(folder, batch, hit_rate, shortest, tokens):
    """The pilot is a replicate of one task, and the study a replicate of four others."""
    first, *others = [task.name for task in load("decoy")]
    with Server(keep=False) as server:
        server.script, server.cache.shortest = seat(tokens), shortest
        server.characters_a_token = CHARACTERS_A_TOKEN
        given = {"model": "claude-sonnet-5-5", "base_url": server.url}
        pilot = read_settings(None, given | {"task": first, "batch": batch[0], "out": folder / "pilot"})
        study = read_settings(None, given | {"task": others[:4], "batch": batch[1], "out": folder / "study"})
        server.cache.hit_rate = 1 if batch == LIVE_THEN_BATCH else hit_rate
        run_experiment(pilot, print, progress=False)
        server.cache.hit_rate, before = hit_rate, server.billing.dollars
        blind, informed = (dry_run(study, None, print, one).forecasts[0].dollars for one in (None, pilot.out))
        assert not run_experiment(study, print, progress=False).incomplete
    return blind, informed, server.billing.dollars - before


def main(folder):
    isolate(folder)
    batches.FIRST_POLL, good = 0, True
    print(f"{'MODELLED':<28}{'no pilot':>9}{'bottom':>8}{'bill':>7}{'top':>7}{'top/bottom':>12}")
    for name, case in CASES.items():
        (least, most), (bottom, top), bill = measure(folder / name, *case)
        ok = bottom <= bill <= top and (top <= WIDEST * bottom or case[0] == LIVE_THEN_BATCH)
        good &= ok
        figures = f"{most / least:>8.1f}x{bottom:>8.2f}{bill:>7.2f}{top:>7.2f}{top / bottom:>11.2f}x"
        print(f"{name:<28}{figures}   {'ok' if ok else 'MISSED'}", flush=True)
    return good


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(temporary)))
