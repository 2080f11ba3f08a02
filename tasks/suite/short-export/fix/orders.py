import sqlite3


def connect(path):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.execute(
        """CREATE TABLE IF NOT EXISTS orders (
            id INTEGER PRIMARY KEY,
            placed INTEGER NOT NULL,
            customer TEXT NOT NULL,
            cents INTEGER NOT NULL,
            currency TEXT NOT NULL CHECK (currency IN ('EUR', 'GBP', 'USD'))
        ) STRICT"""
    )
    return db


def placed_between(db, start, end, page_size=200):
    """Orders from second `start` up to, but not including, second `end`."""
    query = "SELECT * FROM orders WHERE (placed, id) > (?, ?) AND placed < ? ORDER BY placed, id LIMIT ?"
    cursor = (start, 0)
    while page := db.execute(query, (*cursor, end, page_size)).fetchall():
        yield from page
        cursor = (page[-1]["placed"], page[-1]["id"])


def place(db, placed, customer, cents, currency):
    with db:
        query = "INSERT INTO orders (placed, customer, cents, currency) VALUES (?, ?, ?, ?)"
        return db.execute(query, (placed, customer, cents, currency)).lastrowid
