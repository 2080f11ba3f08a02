def refunded(db, customer):
    query = """SELECT COALESCE(SUM(r.cents), 0)
        FROM refunds r JOIN orders o ON o.id = r.order_id WHERE o.customer = ?"""
    return db.execute(query, (customer,)).fetchone()[0]


def unsent(db, customer):
    query = """SELECT o.id FROM orders o LEFT JOIN shipments s ON s.order_id = o.id
        WHERE o.customer = ? AND s.order_id IS NULL ORDER BY o.id"""
    return [row[0] for row in db.execute(query, (customer,))]


def activity(db, customer):
    query = """SELECT COALESCE(SUM(o.cents), 0), MAX(s.sent)
        FROM orders o JOIN shipments s ON s.order_id = o.id WHERE o.customer = ?"""
    return db.execute(query, (customer,)).fetchone()
