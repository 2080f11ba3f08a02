import csv
from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    """As the shop's pages show it: weight in kilograms, size in centimetres."""

    sku: str
    weight: float
    size: tuple[float, float, float]


def read_products(lines):
    products = {}
    for row in csv.DictReader(lines):
        size = tuple(float(side) for side in row["size"].split("x"))
        products[row["sku"]] = Product(row["sku"], float(row["weight"]), size)
    return products


def describe(product):
    sides = " x ".join(f"{side:g}" for side in product.size)
    return f"{sides} cm, {product.weight:g} kg"
