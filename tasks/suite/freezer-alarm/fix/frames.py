import struct
from collections import namedtuple

Reading = namedtuple("Reading", "probe tenths battery")
Door = namedtuple("Door", "probe seconds_open")
Hello = namedtuple("Hello", "probe uptime signal")

KINDS = {
    1: (Reading, struct.Struct(">HhB")),
    2: (Door, struct.Struct(">HH")),
    3: (Hello, struct.Struct(">HIb")),
}


def intact(frame):
    if len(frame) < 2 or frame[0] not in KINDS:
        return False
    return len(frame) == KINDS[frame[0]][1].size + 2 and sum(frame[:-1]) % 256 == frame[-1]


def decode(frame):
    kind, layout = KINDS[frame[0]]
    return kind(*layout.unpack(frame[1:-1]))


def read_card(data):
    kind, layout = KINDS[1]
    return [kind(*fields) for fields in layout.iter_unpack(data)]
