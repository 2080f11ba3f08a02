from dataclasses import dataclass, field


@dataclass
class Crew:
    name: str
    base: object
    capacity: int = 40
    calls: list = field(default_factory=list)


def available(crews):
    """Those with room for another call, or all of them if none has."""
    return [crew for crew in crews if len(crew.calls) < crew.capacity] or crews


def close(crews, call):
    for crew in crews:
        if call in crew.calls:
            crew.calls.remove(call)
