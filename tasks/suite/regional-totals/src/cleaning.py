from datetime import timedelta


def in_week(sales, monday):
    return [sale for sale in sales if monday <= sale.day < monday + timedelta(days=7)]


def without_repeats(sales):
    """A till that loses its connection uploads the same rows again."""
    unique = {}
    for sale in sales:
        unique.setdefault(sale.receipt, sale)
    return list(unique.values())


def without_training(sales):
    return [sale for sale in sales if sale.mode != "training"]


def prepare(sales, monday):
    """The sales that count towards one week's figures."""
    if monday.weekday() != 0:
        raise ValueError(f"{monday} is a {monday:%A}, and weeks start on Monday")
    return without_training(without_repeats(in_week(sales, monday)))
