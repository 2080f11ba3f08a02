from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    limit: float


def read_units(lines):
    """Each line has a probe's number, where it hangs, and the warmest that it may get, in Celsius."""
    rows = (line.split(",") for line in lines if line.strip())
    return {int(probe): Unit(name.strip(), float(limit)) for probe, name, limit in rows}
