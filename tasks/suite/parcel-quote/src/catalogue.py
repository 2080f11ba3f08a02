import csv
from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    sku: str
    weight: float
    size: tuple[float, float, float]


def read_products(lines):
    products = {}
    for row in csv.DictReader(lines):
        size = tuple(float(side) for side in row["size"].split("x"))
        products[row["sku"]] = Product(row["sku"], float(row["weight"]), size)
    return products


def stack(products):
    """The size of the products laid flat, one on another."""
    sides = [sorted(product.size, reverse=True) for product in products]
    return max(side[0] for side in sides), max(side[1] for side in sides), sum(side[2] for side in sides)


def describe(products):
    """For the page of a product, or of a set."""
    sides = " x ".join(f"{side:g}" for side in stack(products))
    return f"{sides} cm, {sum(product.weight for product in products):g} kg"


def fits_gift_box(products):
    return all(side <= most for side, most in zip(stack(products), (40, 30, 20)))
