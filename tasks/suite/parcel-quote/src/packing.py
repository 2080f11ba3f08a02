from carrier import Parcel


def stack(products):
    """The size of the products laid flat, one on another."""
    sides = [sorted(product.size, reverse=True) for product in products]
    length = max(side[0] for side in sides)
    width = max(side[1] for side in sides)
    height = sum(side[2] for side in sides)
    return length, width, height


def pack(products):
    length, width, height = stack(products)
    weight = sum(product.weight for product in products)
    return Parcel(length, width, height, weight)


def split(products, most=6):
    heaviest_first = sorted(products, key=lambda product: -product.weight)
    count = -(-len(products) // most)
    return [heaviest_first[start::count] for start in range(count)]
