from datetime import date, timedelta

import pytest
from payslip import payslip
from shifts import book, read_shift


def test_a_six_day_week_earns_overtime_in_any_month():
    for monday in (date(2025, 9, 8), date(2025, 12, 29)):
        shifts = [read_shift(f"ana,{monday + timedelta(days=n)},08:00,16:30,30") for n in range(6)]
        slip = payslip(shifts, "ana", "picker", monday)
        assert (slip["plain"], slip["overtime"]) == (40, 8)


def test_a_seventh_day_is_refused_in_any_month():
    for monday in (date(2025, 9, 8), date(2025, 12, 29)):
        *shifts, sunday = [read_shift(f"ana,{monday + timedelta(days=n)},08:00,16:30,30") for n in range(7)]
        with pytest.raises(ValueError):
            book(shifts, sunday)
