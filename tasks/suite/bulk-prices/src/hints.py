from leaflet import pounds
from tariffs import find


def hint(name, count):
    scale = find(name).scale
    for start, cents in zip(scale.breaks, scale.cents[1:]):
        if 0.8 * start <= count < start:
            return f"Add {start - count} more and pay {pounds(cents)} each."
    return None


def hints(basket):
    return {name: text for name, count in basket.items() if (text := hint(name, count))}
