import sqlite3

TABLES = """
CREATE TABLE products (name TEXT PRIMARY KEY, warehouse TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT NOT NULL, cents INTEGER NOT NULL);
CREATE TABLE shipments (order_id INTEGER REFERENCES orders, warehouse TEXT, sent TEXT);
CREATE TABLE refunds (order_id INTEGER REFERENCES orders, cents INTEGER CHECK (cents > 0));
"""


def create(path):
    db = sqlite3.connect(path)
    db.executescript(TABLES)
    return db


def insert(db, table, **values):
    marks = ", ".join("?" * len(values))
    with db:
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return db.execute(query, tuple(values.values())).lastrowid
