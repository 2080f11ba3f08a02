from math import ceil
from typing import NamedTuple

PAPER_MM = {"A0": (841, 1189), "A1": (594, 841), "A2": (420, 594)}


class Job(NamedTuple):
    number: int
    paper: str
    dpi: int = 300


def pixels(job):
    width, height = (ceil(side / 25.4 * job.dpi) for side in PAPER_MM[job.paper])
    return width * height


def megabytes(job):
    """Four bytes a pixel, and the renderer's own needs."""
    return ceil(pixels(job) * 4 / 1_000_000) + 40
