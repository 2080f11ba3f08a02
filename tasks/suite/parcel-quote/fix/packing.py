from carrier import Parcel
from catalogue import stack


def split(products, most=6):
    heaviest_first = sorted(products, key=lambda product: -product.weight)
    count = -(-len(products) // most)
    return [heaviest_first[start::count] for start in range(count)]


def pack(products):
    length, width, height = stack(products)
    weight = sum(product.weight for product in products)
    return Parcel(length * 10, width * 10, height * 10, weight)
