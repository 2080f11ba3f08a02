"""Runs on the probes."""


def seal(kind, probe, payload):
    body = bytes([kind]) + probe.to_bytes(2, "big") + payload
    return body + bytes([sum(body) % 256])


def reading(probe, celsius, battery):
    return seal(1, probe, round(celsius * 10).to_bytes(2, "big", signed=True) + bytes([battery]))


def door(probe, seconds):
    return seal(2, probe, min(seconds, 65535).to_bytes(2, "big"))


def hello(probe, uptime, dbm):
    return seal(3, probe, uptime.to_bytes(4, "big") + dbm.to_bytes(1, "big", signed=True))


def card(probe, samples, battery):
    """What is kept on the memory card, for when the radio is down."""
    return b"".join(reading(probe, celsius, battery)[1:-1] for celsius in samples)
