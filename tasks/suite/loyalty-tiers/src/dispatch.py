from schema import insert

BULKY = {"desk", "sofa", "wardrobe"}


def warehouse(product):
    return "Corby" if product in BULKY else "Luton"


def accept(db, customer, prices):
    return insert(db, "orders", customer=customer, cents=sum(prices.values()))


def send(db, order, products, day):
    """Each warehouse sends its own part, with its own tracking."""
    for name in sorted({warehouse(product) for product in products}):
        insert(db, "shipments", order_id=order, warehouse=name, sent=day)


def refund(db, order, cents):
    insert(db, "refunds", order_id=order, cents=cents)
