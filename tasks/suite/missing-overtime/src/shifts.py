from datetime import datetime, timedelta
from typing import NamedTuple

from periods import sheet_of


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


def book(shifts, new):
    sheets = [sheet_of(shift.start.date()) for shift in shifts if shift.worker == new.worker]
    if sheets.count(sheet_of(new.start.date())) >= 6:
        raise ValueError(f"{new.worker} is due a day of rest")
    shifts.append(new)
