"""Playing signaling games, and writing their page and figure."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError
from ...paths import replacing
from ...progress import progress_bar
from ...rl.signaling.settings import Game

if TYPE_CHECKING:
    import pandas as pd

    from ...rl.signaling.training import Training

POINTS = 50  # along a learning curve
SWEEP_FIGURE = Path("signal.png")


def new_pair(game: Game, seed: int) -> "Training":
    from ...rl.runtime import use_one_core
    from ...rl.signaling.training import Training

    use_one_core()
    return Training(game, [seed])


def play(pair: "Training", episodes: int) -> None:
    with _playing(episodes) as advance:
        pair.play_until(episodes, advance)


def study(games: Sequence[Game], seeds: range, episodes: int, curve: bool) -> "pd.DataFrame":
    """A row for each game and seed at the end, and for a `curve` also at points along the way."""
    import pandas as pd

    from ...rl.runtime import use_one_core
    from ...rl.signaling import training

    use_one_core()
    at = {episodes * point // POINTS for point in range(POINTS + 1)} if curve else {episodes}
    with _playing(len(games) * len(seeds) * episodes) as advance:
        return pd.concat([training.study(game, seeds, at, advance) for game in games], ignore_index=True)


@contextmanager
def _playing(episodes: int) -> Iterator[Callable[[int], None]]:
    """A progress bar for the episodes. They are soon over, so a log gets no line."""
    with progress_bar("Playing", episodes) as bar:
        yield partial(bar.advance, bar.task_ids[0])


def default_figure() -> Path:
    """Where a sweep is drawn without --out. Nobody chose that name, so it may replace only a chart."""
    from .foraging_report import drawn_by

    if SWEEP_FIGURE.exists() and not drawn_by(SWEEP_FIGURE).startswith("Matplotlib"):
        raise InputError(f"{SWEEP_FIGURE} is not an earlier sweep's figure. Name another file with --out.")
    return SWEEP_FIGURE


def write_page(path: Path, game: Game, seed: int, episodes: int, speed: float) -> None:
    from ...rl.signaling.page import page

    with replacing(path) as draft:
        draft.write_text(page(game, seed, episodes, speed), encoding="utf-8")


def write_figure(path: Path, rows: "pd.DataFrame", swept: bool) -> None:
    from ...analysis.figures.drawing import save
    from ...analysis.signaling import figures

    with replacing(path) as draft:
        save((figures.sweep if swept else figures.learning)(rows), draft, path.suffix[1:].lower())
