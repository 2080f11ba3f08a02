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
        *lines, rest = (self.rest + chunk).decode(errors="replace").split("\n")
        self.rest = rest.encode()
        return [line.removesuffix("\r") for line in lines]
