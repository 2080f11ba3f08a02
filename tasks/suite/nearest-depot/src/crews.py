from dataclasses import dataclass, field

from sphere import Point


@dataclass
class Crew:
    name: str
    base: Point
    capacity: int = 40
    calls: list = field(default_factory=list)


def read_crews(rows):
    return [Crew(row["name"], Point(float(row["lat"]), float(row["lon"]))) for row in rows]


def available(crews):
    """Those with room for another call, or all of them if none has."""
    return [crew for crew in crews if len(crew.calls) < crew.capacity] or crews


def close(crews, call):
    for crew in crews:
        if call in crew.calls:
            crew.calls.remove(call)
