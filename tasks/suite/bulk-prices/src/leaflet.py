from tariffs import CARRIAGE, PRODUCTS


def pounds(cents):
    return f"£{cents / 100:.2f}"


def product_lines(name, scale):
    for start, cents in zip((1, *scale.breaks), scale.cents):
        yield f"{name}, {start} or more: {pounds(cents)} each"


def carriage_lines():
    for grams, cents in zip(CARRIAGE.breaks, CARRIAGE.cents):
        yield f"Delivery, up to and including {grams / 1000:g} kg: {pounds(cents)}"
    yield f"Delivery, anything heavier: {pounds(CARRIAGE.cents[-1])}"


def price_list():
    lines = [line for name, product in PRODUCTS.items() for line in product_lines(name, product.scale)]
    return "\n".join([*lines, *carriage_lines()])
