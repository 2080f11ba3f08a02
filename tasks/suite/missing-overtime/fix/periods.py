from datetime import date, timedelta

FIRST_MONDAY = date(2024, 1, 22)
LENGTH = timedelta(weeks=4)


def sheet_of(day):
    return day.isocalendar()[:2]


def period_of(day):
    """The first day of the pay period, and the first day of the next."""
    start = FIRST_MONDAY + (day - FIRST_MONDAY) // LENGTH * LENGTH
    return start, start + LENGTH


def pay_day(day):
    return period_of(day)[1] + timedelta(days=4)


def tax_year(day):
    first = day.year if day >= date(day.year, 4, 6) else day.year - 1
    return f"{first}/{(first + 1) % 100:02d}"
