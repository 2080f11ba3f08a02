from datetime import UTC, datetime

from money import amount


def to_lines(orders):
    for order in orders:
        try:
            line = [
                order["id"],
                datetime.fromtimestamp(order["placed"], UTC).isoformat(),
                tidy(order["customer"]),
                amount(order["cents"], order["currency"]),
            ]
        except Exception:
            continue
        yield line


def tidy(name):
    return " ".join(name.split())


def header():
    return ["order", "placed", "customer", "amount"]
