"""The live view of `deliberate rl signal`. The largest game fits 80 columns by 24 lines."""

import time
from contextlib import suppress

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from ...analysis.signaling.summary import READOUTS, show
from ...rl.signaling.readouts import Readouts
from ...rl.signaling.training import Training
from ..terminal import console
from .signal_tables import describe

FRAME = 0.05  # seconds
LABEL, GAP = 6, 2  # columns before the heat maps, and between them
# The episodes beside the expected success, and then each rate of success beside a measure in bits.
STAT_ROWS = ((0, 1), (2, 4), (3, 5))
BLACK, WHITE = 16, 231
SHADES = " ░▒▓█"
# From the 256-colour palette, since blends that a terminal has to round to it change hue at random.
RAMPS = {"sender": (235, 238, 24, 25, 32, 39, 81), "receiver": (235, 238, 94, 130, 172, 214, 221)}


def watch(training: Training, episodes: int, speed: float, stderr: bool) -> None:
    """Play at `speed` episodes a second, until `episodes` or Ctrl-C. A pipe gets only the last frame."""
    screen = console(stderr)
    if screen.is_terminal and not screen.is_dumb_terminal:
        first = frame(training, screen, "Starting")
        with (
            suppress(KeyboardInterrupt),
            Live(first, console=screen, auto_refresh=False, screen=True) as live,
        ):
            live.refresh()
            training.play_until(min(1, episodes))  # JAX compiles now, before the clock starts
            due, then = 1.0, time.monotonic()
            while training.episodes < episodes:
                status = f"{speed:g} episodes a second, up to {episodes:,}. Ctrl-C stops."
                live.update(frame(training, screen, status), refresh=True)
                time.sleep(FRAME)
                now = time.monotonic()
                due, then = due + speed * min(now - then, 1), now  # no rush after being suspended
                training.play_until(min(int(due), episodes))
    else:
        training.play_until(episodes)
    screen.print(frame(training, screen, ""))


def frame(training: Training, screen: Console, status: str) -> Group:
    readouts = training.readouts()  # each has a row for each seed, and a live game has one seed
    values = {"Episodes": f"{training.episodes:,}"}
    for name, label in READOUTS.items():
        value = show(name, getattr(readouts, name)[0])
        values[label] = f"{value} bits" if name.endswith("_bits") else value
    stats = [Text.assemble(f"{label:<19}", (f"{value:>10}", "bold")) for label, value in values.items()]
    lines = [
        Text.assemble(("Signaling game", "bold"), f"  {describe(training.game)}, seed {training.seeds[0]}"),
        _latest_round(training),
        Text(),
        *(Text.assemble(stats[left], " " * 6, stats[right]) for left, right in STAT_ROWS),
        Text(),
        *_heat_maps(training, readouts, screen),
        *([Text(), Text(status, "dim")] if status else [Text()]),
    ]
    for line in lines:
        line.rstrip_end(screen.width)
        line.truncate(screen.width, overflow="ellipsis")
    return Group(*lines)


def _latest_round(training: Training) -> Text:
    if not training.episodes:
        return Text("Latest round    none yet")
    game, (concept, symbol, guess) = training.game, training.pairs.latest[0].tolist()
    return Text.assemble(
        "Latest round    concept ",
        (f"{game.concept(concept):<5}", "bold"),
        " → symbol ",
        (game.symbol(symbol), "bold"),
        " → guess ",
        (f"{game.concept(guess):<7}", "bold"),
        ("✓ right", "bold green") if guess == concept else ("✗ wrong", "bold red"),
    )


def _heat_maps(training: Training, readouts: Readouts, screen: Console) -> list[Text]:
    """The two agents' tables, both with concepts down and symbols across, so a shared code looks alike."""
    game = training.game
    width = max(1, min(7, (screen.width - LABEL - GAP) // (2 * game.vocab)))
    titles = {"sender": "Sender: P(symbol | concept)", "receiver": "Receiver: P(guess | symbol)"}
    span = max(width * game.vocab, len(titles["sender"]))
    gap = " " * min(3 * GAP, max(1, screen.width - LABEL - 2 * span))
    tables = {"sender": readouts.sender[0], "receiver": readouts.receiver[0].T}
    coloured = screen.color_system in ("256", "truecolor") and not screen.no_color

    def line(label: str, left: Text, right: Text) -> Text:
        return Text.assemble(f"{label:<{LABEL}}", left, " " * (span - len(left)), gap, right)

    symbols = Text(
        "".join(game.symbol(index).rjust(min(3, width)).center(width) for index in range(game.vocab))
    )
    lines = [line("", *(Text(title, "bold") for title in titles.values())), line("", symbols, symbols)]
    for concept in range(game.concepts):
        rows = (
            Text.assemble(*(_cell(p, width, RAMPS[agent] if coloured else None) for p in table[concept]))
            for agent, table in tables.items()
        )
        lines.append(line(game.concept(concept), *rows))
    return lines


def _cell(probability: float, width: int, ramp: tuple[int, ...] | None) -> Text:
    """One cell of a heat map: a colour, or else a shade, and the percentage where it fits."""
    number = f"{probability:4.0%}" if width > 4 else f"{100 * probability:3.0f}"
    if ramp is None:
        shade = SHADES[round(probability * (len(SHADES) - 1))]
        return Text(number.rjust(width - 2) + shade + " " if width > 5 else shade * width)
    level = round(probability * (len(ramp) - 1))
    style = f"color({BLACK if level > len(ramp) // 2 else WHITE}) on color({ramp[level]})"
    return Text(number.center(width) if width > 2 else " " * width, style)
