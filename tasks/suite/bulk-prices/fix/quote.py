import bisect

from tariffs import CARRIAGE, find


def each(product, count):
    return product.scale.cents[bisect.bisect_right(product.scale.breaks, count)]


def delivery(grams):
    return CARRIAGE.cents[bisect.bisect_left(CARRIAGE.breaks, grams)]


def total(basket):
    lines = [(find(name), count) for name, count in basket.items()]
    goods = sum(each(product, count) * count for product, count in lines)
    grams = sum(product.grams * count for product, count in lines)
    return goods + delivery(grams) if lines else 0
