from collections import defaultdict

from periods import pay_day, period_of, week_of
from rates import gross, split_hours
from shifts import worked


def weekly_hours(shifts):
    totals = defaultdict(float)
    for shift in shifts:
        totals[week_of(shift.start.date())] += shift.hours()
    return list(totals.values())


def payslip(shifts, worker, grade, day):
    weeks = [split_hours(hours) for hours in weekly_hours(worked(shifts, worker, *period_of(day)))]
    plain = sum(week[0] for week in weeks)
    overtime = sum(week[1] for week in weeks)
    return {"plain": plain, "overtime": overtime, "cents": gross(grade, plain, overtime), "on": pay_day(day)}
