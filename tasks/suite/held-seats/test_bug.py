from hall import Hall
from office import Office


def test_an_abandoned_seat_is_on_sale_after_ten_minutes():
    now, hall, alarms = 0, Hall("A", 8), []
    office = Office(hall, lambda: now, alarms.append)
    for now in range(1, 9):
        office.hold(f"A{now}", "web" if now == 1 else "phone")
    office.pay("A6")
    for now in range(9, 602):
        if alarms[-1] <= now:
            office.on_alarm()
    assert hall.on_sale() == ["A1"]
