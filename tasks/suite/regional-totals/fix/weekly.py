from collections import Counter
from itertools import groupby

from cleaning import prepare
from shops import SHOPS, area, town
from tills import read_all


def busiest(sales):
    counts = Counter(sale.shop for sale in sales)
    return [f"{town(shop)} ({area(shop)})" for shop, _ in counts.most_common(3)]


def takings(sales):
    ordered = sorted(sales, key=lambda sale: area(sale.shop))
    groups = groupby(ordered, key=lambda sale: area(sale.shop))
    return {name: sum(sale.amount for sale in group) for name, group in groups}


def refunds(sales):
    totals = Counter()
    for sale in sales:
        totals[area(sale.shop)] -= min(sale.amount, 0)
    return dict(totals)


def figures(uploads, monday):
    """What the area managers are sent each week."""
    sales = prepare(read_all(uploads), monday)
    return {
        "week": monday.isoformat(),
        "takings": takings(sales),
        "busiest": busiest(sales),
        "refunds": refunds(sales),
        "silent": sorted({area(shop) for shop in SHOPS.keys() - {sale.shop for sale in sales}}),
    }
