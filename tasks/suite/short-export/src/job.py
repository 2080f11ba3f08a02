import csv
from datetime import UTC, datetime, time, timedelta

from lines import header, to_lines
from orders import placed_between


def bounds(day):
    start = datetime.combine(day, time.min, UTC)
    return int(start.timestamp()), int((start + timedelta(days=1)).timestamp())


def write_day(db, day, file):
    writer = csv.writer(file)
    writer.writerow(header())
    writer.writerows(to_lines(placed_between(db, *bounds(day))))
