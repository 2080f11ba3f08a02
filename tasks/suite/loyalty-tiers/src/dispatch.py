from schema import insert


def warehouse(db, product):
    return db.execute("SELECT warehouse FROM products WHERE name = ?", (product,)).fetchone()[0]


def accept(db, customer, prices):
    return insert(db, "orders", customer=customer, cents=sum(prices.values()))


def send(db, order, products, day):
    for name in sorted({warehouse(db, product) for product in products}):
        insert(db, "shipments", order_id=order, warehouse=name, sent=day)


def manifest(db, name, day):
    query = "SELECT order_id FROM shipments WHERE warehouse = ? AND sent = ? ORDER BY order_id"
    return [row[0] for row in db.execute(query, (name, day))]


def refund(db, order, cents):
    insert(db, "refunds", order_id=order, cents=cents)
