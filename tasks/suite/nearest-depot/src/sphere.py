from math import asin, cos, radians, sin, sqrt
from typing import NamedTuple


class Point(NamedTuple):
    latitude: float
    longitude: float


def haversine(degrees):
    return sin(radians(degrees) / 2) ** 2


def kilometres(a, b):
    across = cos(radians(a.latitude)) * cos(radians(b.latitude)) * haversine(b.longitude - a.longitude)
    return 2 * 6371 * asin(sqrt(haversine(b.latitude - a.latitude) + across))
