from datetime import datetime, timedelta
from typing import NamedTuple


class Shift(NamedTuple):
    worker: str
    start: datetime
    end: datetime
    unpaid_break: timedelta

    def hours(self):
        return (self.end - self.start - self.unpaid_break) / timedelta(hours=1)


def read_shift(line):
    worker, day, start, end, minutes = line.split(",")
    start, end = (datetime.fromisoformat(f"{day}T{time}") for time in (start, end))
    if end <= start:
        end += timedelta(days=1)
    return Shift(worker, start, end, timedelta(minutes=int(minutes)))


def worked(shifts, worker, start, end):
    return [shift for shift in shifts if shift.worker == worker and start <= shift.start.date() < end]
