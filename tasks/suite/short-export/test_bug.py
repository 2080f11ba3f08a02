import csv
import io
from datetime import date

from job import bounds, write_day
from orders import connect, place


def test_a_busy_day_has_one_line_for_each_sale():
    db = connect(":memory:")
    day = date(2026, 3, 21)
    noon = bounds(day)[0] + 12 * 3600
    sold = [
        place(db, noon + n // 7, f"Customer {n}", 500 + n, ("EUR", "GBP", "USD")[n % 3])
        for n in range(3000)
    ]
    file = io.StringIO()
    write_day(db, day, file)
    _, *lines = csv.reader(file.getvalue().splitlines())
    assert [int(line[0]) for line in lines] == sold
