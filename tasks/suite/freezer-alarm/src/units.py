from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    limit: float


def to_celsius(text):
    text = text.strip().upper().replace("\N{MINUS SIGN}", "-")
    if text.endswith("F"):
        return (float(text[:-1]) - 32) * 5 / 9
    return float(text.removesuffix("C"))


def read_units(lines):
    """Each line has a probe's number, where it hangs, and the warmest that it may get."""
    rows = (line.split(",") for line in lines if line.strip())
    return {int(probe): Unit(name.strip(), to_celsius(limit)) for probe, name, limit in rows}
