import csv
from datetime import date
from decimal import Decimal
from typing import NamedTuple


class Sale(NamedTuple):
    shop: str
    receipt: str
    day: date
    amount: Decimal
    mode: str


def read_upload(shop, lines):
    """A shop's sales, which it numbers through the day."""
    for row in csv.DictReader(lines):
        receipt = f"{shop}/{row['date']}/{int(row['no']):06d}"
        yield Sale(shop, receipt, date.fromisoformat(row["date"]), Decimal(row["total"]), row["mode"])


def read_all(uploads):
    return [sale for shop, lines in uploads for sale in read_upload(shop, lines)]
