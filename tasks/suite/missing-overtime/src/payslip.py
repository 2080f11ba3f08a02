from collections import defaultdict

from periods import pay_day, period_of, sheet_of, tax_year
from rates import gross, split_hours
from shifts import worked


def weekly_hours(shifts):
    totals = defaultdict(float)
    for shift in shifts:
        totals[sheet_of(shift.start.date())] += shift.hours()
    return list(totals.values())


def heading(worker, day):
    paid = pay_day(day)
    return f"{worker}, paid {paid.day} {paid:%B} {paid.year}, tax year {tax_year(paid)}"


def payslip(shifts, worker, grade, day):
    weeks = [split_hours(hours) for hours in weekly_hours(worked(shifts, worker, *period_of(day)))]
    plain = sum(week[0] for week in weeks)
    overtime = sum(week[1] for week in weeks)
    cents = gross(grade, plain, overtime)
    return {"heading": heading(worker, day), "plain": plain, "overtime": overtime, "cents": cents}
