LONGEST = 16_384


def frame(line):
    return line.encode() + b"\n"


class Reader:
    """Turns what a socket delivers into lines."""

    def __init__(self):
        self.rest = b""

    def overflowing(self):
        return len(self.rest) > LONGEST

    def feed(self, chunk):
        *lines, self.rest = (self.rest + chunk).split(b"\n")
        return [line.decode(errors="replace").removesuffix("\r") for line in lines]
