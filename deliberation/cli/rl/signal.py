"""`deliberate rl signal`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from ...errors import InputError
from ...rl.signaling.settings import MAX_EPISODES, MAX_SEED, MAX_SIZE, MAX_SPEED, MAX_WATCHED, Game
from ..curve import FORMATS

EPISODES = 5000
LIVE_SPEED, PAGE_SPEED = 10, 100
SWEEP_SEEDS = 200
SWEEP_RATES = (0.05, 0.15, 0.5, 1.5, 5.0, 15.0)
MAX_VALUES = 16  # of each setting in a sweep
MAX_PAIRS = 10**5  # seeds x settings
MAX_WORK = 10**10  # episodes x seeds x settings


def signal(
    concepts: Annotated[int, typer.Option(metavar="N", help=f"Things to name, 2 to {MAX_SIZE}.")] = 4,
    vocab: Annotated[
        list[int] | None,
        typer.Option(metavar="V", help=f"Symbols, 1 to {MAX_SIZE}. Repeat it to sweep.  [default: 4]"),
    ] = None,
    lr: Annotated[
        list[float] | None,
        typer.Option(metavar="RATE", help="Learning rate. Repeat it to sweep.  [default: 0.15]"),
    ] = None,
    episodes: Annotated[
        int | None,
        typer.Option(
            min=0, max=MAX_EPISODES, metavar="N", help=f"Episodes to play. By default, {EPISODES:,}."
        ),
    ] = None,
    seeds: Annotated[
        int | None,
        typer.Option(
            min=1, max=MAX_PAIRS, metavar="N", help=f"Pairs. By default 1, or {SWEEP_SEEDS} in a sweep."
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=MAX_SEED, metavar="N", help="The first seed. By default, 0.")
    ] = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Try a range of --vocab and --lr, where they are not given.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png|svg|pdf", help="Draw a figure. A sweep draws signal.png by default."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, and draw only if --out is given.")
    ] = False,
    live: Annotated[bool, typer.Option("--live", help="Watch one pair learn. Ctrl-C stops.")] = False,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            help=f"Episodes a second, to {MAX_SPEED}: {LIVE_SPEED} for --live, {PAGE_SPEED} for --html.",
        ),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the game as a page that works offline.")
    ] = None,
) -> None:
    """Let a sender and a receiver invent a code.

    This is the Lewis signaling game. One seed prints its code, and many print how they ended.
    """
    games = _games(concepts, vocab, lr, sweep)
    game, swept = games[0], len(games) > 1
    only_page = html and not (live or as_json or out or seeds) and episodes is None and seed is None
    episodes = EPISODES if episodes is None else episodes
    first_seed, usual_seeds = seed or 0, SWEEP_SEEDS if swept else 1
    chosen = range(first_seed, first_seed + (seeds or usual_seeds))
    _require_affordable(len(games) * len(chosen), episodes)
    if live or html:
        _require_watchable("--live" if live else "--html", games)
    if live and len(chosen) > 1:
        raise InputError("--live shows one pair. Choose it with --seed, not --seeds.")
    if speed is not None and not 0 < speed <= MAX_SPEED:
        raise InputError(f"--speed must be above 0 and at most {MAX_SPEED}, not {speed:g}.")
    if out and out.suffix.lower() not in FORMATS:
        raise InputError(f"--out {out} must end in .png, .svg or .pdf.")

    from ...commands.rl import require_jax, signaling
    from ..terminal import note, say

    if out is None and swept and not as_json:
        out = signaling.default_figure()
    for path in filter(None, (out, html)):
        if path.is_dir():
            raise InputError(f"{path}: Is a directory. Name a file.")
        path.parent.mkdir(parents=True, exist_ok=True)  # so that a bad path shows before the work
    tell = note if as_json else say
    if html:
        signaling.write_page(html, game, chosen[0], episodes, speed or PAGE_SPEED)
        tell(f"Wrote {html}, which plays seed {chosen[0]} to episode {episodes:,}. It needs no network.")
        if only_page:
            return

    require_jax()
    from .signal_tables import print_json, print_seeds

    if swept or len(chosen) > 1:
        rows = signaling.study(games, chosen, episodes, curve=bool(out) and not swept)
        finals = rows[rows["episodes"] == episodes]
        if as_json:
            print_json(finals)
        else:
            print_seeds(finals)
    else:
        played = _one_pair(game, chosen[0], episodes, (speed or LIVE_SPEED) if live else None, as_json)
        if out:
            rows = signaling.study(games, chosen, played, curve=True)
    if out:
        signaling.write_figure(out, rows, swept)
        tell(f"Figure: {out}")


def _games(concepts: int, vocab: list[int] | None, lr: list[float] | None, sweep: bool) -> list[Game]:
    default = Game(concepts)
    sizes = {min(math.ceil(concepts * share), MAX_SIZE) for share in (0.25, 0.5, 0.75, 1, 1.5, 2)}
    vocab = sorted(set(vocab or (sizes if sweep else [default.vocab])))
    lr = sorted(set(lr or (SWEEP_RATES if sweep else [default.lr])))
    if max(len(vocab), len(lr)) > MAX_VALUES:
        raise InputError(f"a sweep takes at most {MAX_VALUES} values of --vocab, and as many of --lr.")
    return [Game(concepts, size, rate) for size in vocab for rate in lr]


def _require_affordable(pairs: int, episodes: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(f"seeds x settings is {pairs:,}, past the limit of {MAX_PAIRS:,}. Lower --seeds.")
    if pairs * episodes > MAX_WORK:
        raise InputError(
            f"that is {pairs * episodes:,} episodes in all, past the limit of {MAX_WORK:,}. "
            "Lower --seeds or --episodes."
        )


def _require_watchable(flag: str, games: list[Game]) -> None:
    if len(games) > 1:
        raise InputError(f"{flag} shows one game, not a sweep. Give at most one --vocab and one --lr.")
    if not games[0].watchable:
        raise InputError(f"{flag} shows at most {MAX_WATCHED} concepts and {MAX_WATCHED} symbols.")


def _one_pair(game: Game, seed: int, episodes: int, speed: float | None, as_json: bool) -> int:
    """Play and print, live if there is a `speed`. Returns the episodes played, which Ctrl-C may cut short."""
    from ...commands.rl import signaling
    from ...rl.signaling.training import table
    from .signal_live import watch
    from .signal_tables import print_json, print_outcome, print_pair

    training = signaling.new_pair(game, seed)
    if speed:
        watch(training, episodes, speed, stderr=as_json)
    else:
        signaling.play(training, episodes)
    if as_json:
        print_json(table(training), training)
    elif speed:
        print_outcome(table(training))
    else:
        print_pair(table(training), training)
    return training.episodes
