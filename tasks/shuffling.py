"""Seeded orders for the generators of tasks."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def shuffled(items: Iterable[T], seed: int, *purpose: object) -> list[T]:
    """The items in an order that the seed and the purpose fix. It uses a hash, as `random` may change."""
    return sorted(items, key=lambda item: hashlib.sha256(repr((seed, purpose, item)).encode()).digest())
