import probe
from alarms import Alarms
from gateway import Gateway
from units import read_units


def test_only_the_unit_that_is_too_warm_raises_an_alarm():
    alarms = Alarms(read_units(["1,Dairy,5", "2,Freezer,-15", "3,Thawing,-15"]))
    gateway = Gateway(alarms)
    for frame in (probe.hello(2, 60, -70), probe.door(2, 40_000)):
        gateway.on_frame(frame)
    for number, celsius in [(1, 3.5), (2, -19), (3, -8)] * 5:
        gateway.on_frame(probe.reading(number, celsius, battery=90))
    assert gateway.log[2][:2] == [(2, 60, -70), (2, 40_000)]
    assert alarms.messages() == ["Thawing: too warm"]
    assert gateway.inspection_sheet() == {"Dairy": "pass", "Freezer": "pass", "Thawing": "fail"}


def test_a_sheet_made_from_memory_cards_agrees():
    gateway = Gateway(Alarms(read_units(["2,Freezer,-15", "3,Thawing,-15"])))
    gateway.on_card(probe.card(2, [-19, -18.5], battery=90))
    gateway.on_card(probe.card(3, [-19, -8], battery=90))
    assert gateway.inspection_sheet() == {"Freezer": "pass", "Thawing": "fail"}
