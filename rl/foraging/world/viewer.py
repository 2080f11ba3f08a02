"""An episode as an animated GIF: the world on the left, and each channel of the field on the right."""

import io

import jax
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.ImageColor import getrgb

from ..settings import CHANNELS, CONDITIONS, PAPER_MODES, World
from .rules import State

BOARD, PANEL, MARGIN, TOP, BOTTOM = 480, 200, 16, 76, 40
WIDTH, HEIGHT = BOARD + 2 * PANEL + 4 * MARGIN, TOP + BOARD + BOTTOM
MAX_FRAMES = 250
PAPER, INK, FAINT, GROUND = "#ffffff", "#222222", "#666666", (246, 244, 238)
SEARCHING, CARRYING, FOOD, NEST = "#0072b2", "#d55e00", "#009e73", "#7a5c3e"
TINTS = ((230, 159, 0), (86, 150, 213), (0, 158, 115), (190, 70, 140))
SHADES = 32  # of each tint, so that one palette of 256 colours serves every frame
LARGE, SMALL = ImageFont.load_default(17), ImageFont.load_default(13)


def animate(world: World, states: State, title: str, mode: str) -> bytes:
    ticks = [*range(0, world.ticks, -(-world.ticks // MAX_FRAMES)), world.ticks]
    palette = _palette()
    first, *rest = (
        frame(world, jax.tree.map(lambda leaf, tick=tick: leaf[tick], states), title, mode).quantize(
            palette=palette, dither=Image.Dither.NONE
        )
        for tick in ticks
    )
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=[80] * len(rest) + [2000], loop=0)
    return buffer.getvalue()


def gate_caption(world: World, state: State, mode: str) -> str:
    if mode != "ADAPTIVE":
        field = "Field on" if state.field_on else "Field off"
        return f"{field} throughout" if mode in PAPER_MODES else field
    if state.tick < world.gate_tick:
        return f"Gate shut: it decides at tick {world.gate_tick}"
    if not state.field_on:
        return f"Gate stayed shut: no distress at tick {world.gate_tick}"
    causes = [name.replace("_", " ") for name, held in zip(CONDITIONS, state.distress, strict=True) if held]
    return f"Gate open since tick {world.gate_tick}: {', '.join(causes)}"


def frame(world: World, state: State, title: str, mode: str) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    draw = ImageDraw.Draw(image)
    side = BOARD + 2 * MARGIN
    counts = f"Population {state.agents.alive.sum()}    Deliveries {state.deliveries}"
    draw.text((MARGIN, 12), title, INK, LARGE)
    draw.text((side, 16), f"Tick {state.tick} of {world.ticks}    {counts}", INK, SMALL)
    draw.ellipse((MARGIN, 47, MARGIN + 13, 60), TINTS[0] if state.field_on else PAPER, INK)
    draw.text((MARGIN + 22, 46), gate_caption(world, state, mode), INK, SMALL)

    image.paste(_heat(state, 0, BOARD), (MARGIN, TOP))
    _draw_board(draw, world, state)
    for channel, name in enumerate(CHANNELS):
        x, y = side + channel % 2 * (PANEL + MARGIN), TOP + 24 + channel // 2 * (BOARD - PANEL - 24)
        image.paste(_heat(state, channel, PANEL), (x, y))
        draw.text((x, y - 20), f"Channel {channel}: {name}", FAINT, SMALL)
    legend: dict[str, str | tuple[int, ...]] = {
        "searching": SEARCHING,
        "carrying": CARRYING,
        "food and stock": FOOD,
        "trail": TINTS[0],
    }
    for index, (label, colour) in enumerate(legend.items()):
        x, y = MARGIN + 130 * index, TOP + BOARD + 14
        (draw.ellipse if index < 2 else draw.rectangle)((x, y, x + 13, y + 13), colour)
        draw.text((x + 20, y - 1), label, FAINT, SMALL)
    return image


def _draw_board(draw: ImageDraw.ImageDraw, world: World, state: State) -> None:
    def around(row: float, column: float, radius: float) -> tuple[float, float, float, float]:
        cell = BOARD / world.size
        x, y, reach = MARGIN + (column + 0.5) * cell, TOP + (row + 0.5) * cell, radius * cell
        return x - reach, y - reach, x + reach, y + reach

    nest = around(world.centre, world.centre, world.nest_radius + 0.5)
    draw.rectangle(nest, outline=NEST, width=2)
    draw.text((nest[0] + 5, nest[1] + 3), "nest", NEST, SMALL)
    for row, column, stock in zip(*map(np.ndarray.tolist, map(np.asarray, state.food[:3])), strict=True):
        draw.rectangle(around(row, column, 0.5), FOOD)
        draw.text(around(row, column, 0)[:2], str(stock), PAPER, SMALL, anchor="mm")
    agents = state.agents
    for slot in np.flatnonzero(agents.alive):
        # Each slot stands a little off centre, so that agents who share a cell all show.
        row, column = (
            agents.row[slot] + 0.2 * np.sin(slot * 2.4),
            agents.column[slot] + 0.2 * np.cos(slot * 2.4),
        )
        colour = CARRYING if agents.carrying[slot] else SEARCHING
        draw.ellipse(around(float(row), float(column), 0.28), colour, PAPER)


def _heat(state: State, channel: int, pixels: int) -> Image.Image:
    """A channel's picture. It is shaded by the square root, so that a faint trail shows."""
    shades = (np.sqrt(np.asarray(state.field)[..., channel]) * (SHADES - 1)).round().astype(int)
    return Image.fromarray(_ramp(GROUND, TINTS[channel])[shades]).resize(
        (pixels, pixels), Image.Resampling.NEAREST
    )


def _ramp(start: tuple[int, ...], end: tuple[int, ...]) -> np.ndarray:
    return np.linspace(start, end, SHADES).astype(np.uint8)


def _palette() -> Image.Image:
    ramps = [_ramp(GROUND, tint) for tint in TINTS]
    ramps += [_ramp(getrgb(PAPER), getrgb(colour)) for colour in (INK, SEARCHING, CARRYING, NEST)]
    image = Image.new("P", (1, 1))
    image.putpalette(np.concatenate(ramps).tobytes())
    return image
