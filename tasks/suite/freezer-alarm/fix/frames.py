import struct
from typing import NamedTuple

START = 0xA5
SIZE = 7


class Reading(NamedTuple):
    probe: int
    celsius: float
    battery: int


def decode(frame):
    probe, tenths, battery = struct.unpack(">xHhBx", frame)
    return Reading(probe, tenths / 10, battery)


def intact(frame):
    return len(frame) == SIZE and frame[0] == START and sum(frame[:-1]) % 256 == frame[-1]


def split(packet):
    """A radio packet holds whole frames, back to back."""
    return [packet[start : start + SIZE] for start in range(0, len(packet), SIZE)]
