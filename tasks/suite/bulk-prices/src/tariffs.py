from typing import NamedTuple


class Scale(NamedTuple):
    breaks: tuple[int, ...]
    cents: tuple[int, ...]


class Product(NamedTuple):
    grams: int
    scale: Scale


CARRIAGE = Scale((2000, 10_000, 30_000), (495, 895, 1495, 3900))
PRODUCTS = {
    "bracket": Product(40, Scale((100, 500), (85, 72, 60))),
    "hinge": Product(100, Scale((50, 200), (240, 210, 185))),
}


def find(name):
    if name not in PRODUCTS:
        raise LookupError(f"we do not sell {name}")
    return PRODUCTS[name]
