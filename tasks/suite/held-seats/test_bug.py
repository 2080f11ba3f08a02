from hall import Hall
from office import Office


def test_an_abandoned_seat_is_on_sale_after_ten_minutes():
    now, hall = 0, Hall("A", 3)
    office = Office(hall, lambda: now)
    for seat, channel in [("A1", "web"), ("A2", "phone"), ("A3", "web")]:
        office.hold(seat, channel)
        now += 1
    office.pay("A1")
    now += 600
    office.every_second()
    assert hall.on_sale() == ["A3"]
