from alarms import Alarms
from gateway import Gateway
from units import read_units


def frame(probe, tenths):
    body = b"\xa5" + probe.to_bytes(2, "big") + tenths.to_bytes(2, "big", signed=True) + b"\x5a"
    return body + bytes([sum(body) % 256])


def test_only_the_unit_that_is_too_warm_raises_an_alarm():
    alarms = Alarms(read_units(["1,Dairy,5", "2,Freezer,-15", "3,Thawing freezer,-15"]))
    for _ in range(5):
        Gateway(alarms).on_packet(frame(1, 35) + frame(2, -190) + frame(3, -80))
    assert alarms.messages() == ["Thawing freezer: too warm"]
