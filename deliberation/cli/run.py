"""`deliberate run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..runner import Outcome


def _option(metavar: str, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=help_text, show_default=False)


def run(
    config: Annotated[
        Path | None,
        typer.Argument(metavar="[CONFIG.toml|DIR]", help="Settings, or an experiment to go on with."),
    ] = None,
    model: Annotated[
        list[str] | None,
        _option("M", "local (the default), local/FILE.gguf, claude-..., openai/NAME or sim. Repeatable."),
    ] = None,
    task: Annotated[
        list[str] | None,
        _option("T", "A task's name or folder, or standard, decoy or all. Repeatable. Default: async-race."),
    ] = None,
    policy: Annotated[
        list[str] | None,
        _option(
            "P", "NEVER, FIXED_DELAY_k, ALWAYS or ADAPTIVE. Repeatable. Default: all six, k being 1 to 3."
        ),
    ] = None,
    replicates: Annotated[int | None, _option("N", "Samples of each run. Default: 1.")] = None,
    agents: Annotated[int | None, _option("N", "Seats in a team, 1 to 16. Default: 3.")] = None,
    rounds: Annotated[
        int | None, _option("N", "Rounds before the closing verdict, 0 to 20. Default: 5.")
    ] = None,
    seed: Annotated[int | None, _option("N", "Another seed draws fresh samples. Default: 0.")] = None,
    independent: Annotated[
        bool | None,
        typer.Option(
            "--independent/--forked", help="Sample each policy apart, or share calls (the default)."
        ),
    ] = None,
    effort: Annotated[
        str | None, _option("LEVEL", "low, medium, high, xhigh or max. Sent only if set.")
    ] = None,
    max_tokens: Annotated[
        int | None, _option("N", "Cap on a reply. Default: 8192 for Claude, else 2048.")
    ] = None,
    temperature: Annotated[float | None, _option("X", "Not for Claude. Sent only if set.")] = None,
    out: Annotated[Path | None, _option("DIR", "Default: under results/, named for the settings.")] = None,
    base_url: Annotated[str | None, _option("URL", "The server of an openai/ or Claude model.")] = None,
    concurrency: Annotated[int | None, _option("N", "Calls in flight. Default: 8, or 3 for local.")] = None,
    retries: Annotated[int | None, _option("N", "Of a call that fails transiently. Default: 5.")] = None,
) -> int:
    """Run an experiment, or go on with one.

    Flags override the config. Each call is made once and stored, so running again, or with more replicates
    or policies, makes only the new calls.
    """
    flags = {name: value for name, value in locals().items() if name != "config"}
    import signal

    from ..config import read_settings
    from ..runner import run_experiment
    from ..store.facts import read_facts
    from .summary import print_summary
    from .terminal import note

    settings = read_settings(config, flags)
    for spec in settings.specs:
        if config and not base_url and (url := settings.url_of(spec)):
            note(f"note: {config} sends the calls of {spec.name} to {url.rpartition('@')[2]}")
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        outcome = run_experiment(settings, lambda line: note(f"note: {line}"), progress=True)
    finally:
        signal.signal(signal.SIGTERM, before)
    facts = read_facts(settings.folder)
    if facts.spent.calls:
        print_summary(facts, settings.folder, outcome.tally.calls)
    return _close(outcome, settings.folder)


def _close(outcome: "Outcome", folder: Path) -> int:
    import shlex

    from ..text import count
    from .terminal import note

    if isinstance(outcome.stopped_by, Exception):
        raise outcome.stopped_by
    if not outcome.incomplete:
        return 0
    causes = [(state, cause, n) for (state, cause), n in outcome.incomplete.most_common() if cause]
    for state, cause, n in causes[:5]:
        note(f"{count(n, 'run')} {state}: {cause}")
    how = "Stopped, with" if outcome.stopped_by else "That leaves"
    note(
        f"{how} {count(outcome.incomplete.total(), 'run')} not complete. Every answered call is stored. "
        f"To go on, run the same command again, or: deliberate run {shlex.quote(str(folder))}"
    )
    return 1
