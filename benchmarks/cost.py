"""The modelled bill for 20 replicates of the six policies on the decoy tasks, and the dry run's range for it.

Modelled: the tests' stand-in serves the calls, and bills them by the documented rules. Nothing here is timed.

Run from the checkout, for about a quarter of an hour:  .venv/bin/python -m benchmarks.cost [REPLICATES]
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import isolate
from deliberation.cost.dry_run import dry_run
from deliberation.engine import batches
from deliberation.engine.runner import run_experiment
from deliberation.settings.reading import read_settings
from tests.server import Server, of_length

REPLY_TOKENS = 400
CHARACTERS_A_TOKEN = 2.5  # as current Claude models count
NEVER_CACHED = 10**9
# The settings, the cache's hit rate, its shortest prompt, and the most that the bill may be of the first.
CASES = {
    "live": ({}, 1, None, 0.45),
    "live, 30% hits": ({}, 0.3, None, None),
    "live, too short to cache": ({}, 1, NEVER_CACHED, None),
    "batch": ({"batch": True}, 1, None, 0.25),
    "batch, 30% hits": ({"batch": True}, 0.3, None, None),
    "batch, too short to cache": ({"batch": True}, 1, NEVER_CACHED, None),
}


def seat(seen):
    """Four times in five it keeps its answer, so that gates open and their runs fork."""
    own = [json.loads(text) for role, text in seen.texts if role == "assistant"]
    kept = (own[-1]["location"], own[-1]["confidence"]) if own and seen.digest[2] % 5 else ()
    return of_length(REPLY_TOKENS, *kept, characters_a_token=CHARACTERS_A_TOKEN)(seen)


def bill(out, flags, hit_rate, shortest):
    with Server(keep=False) as server:
        server.script, server.cache.hit_rate, server.cache.shortest = seat, hit_rate, shortest
        server.characters_a_token = CHARACTERS_A_TOKEN
        given = {"model": "claude-sonnet-5-5", "task": "decoy", "base_url": server.url, "out": out}
        settings = read_settings(None, given | flags)
        [forecast] = dry_run(settings, REPLY_TOKENS, print).forecasts
        outcome = run_experiment(settings, print, progress=False)
    assert not outcome.incomplete and abs(outcome.bill.spent - server.billing.dollars) < 1e-6
    return server.billing, forecast.dollars


def main(folder, replicates):
    isolate(folder)
    batches.FIRST_POLL = 0
    # Batches are the quickest way to have these served. The server also notes what they would cost live.
    apart = {"replicates": replicates, "independent": True, "batch": True}
    billing, _ = bill(folder / "apart", apart, 1, NEVER_CACHED)
    baseline, good = billing.plain, True
    print(f"{'MODELLED':<28}{'calls':>7}{'bill':>9}{'share':>7}{'limit':>7}   dry run")
    print(f"{'independent, live, uncached':<28}{billing.requests:>7}{baseline:>9.2f}{1:>7.0%}", flush=True)
    for name, (flags, hit_rate, shortest, limit) in CASES.items():
        billing, (bottom, top) = bill(folder / name, flags | {"replicates": replicates}, hit_rate, shortest)
        share = billing.dollars / baseline
        ok = share <= (limit or 1) and bottom <= billing.dollars <= top <= 3 * bottom
        good &= ok
        figures = (
            f"{billing.requests:>7}{billing.dollars:>9.2f}{share:>7.1%}{f'{limit:.0%}' if limit else '':>7}"
        )
        dry = f"{bottom:.2f} to {top:.2f} (x{top / bottom:.2f})"
        print(f"{name:<28}{figures}   {dry}   {'ok' if ok else 'MISSED'}", flush=True)
    return good


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 20))
