from collector import Collector
from oncall import OnCall
from sources import Sources


def test_the_worst_messages_ring_as_lesser_errors_do():
    sources, rung = Sources(), []
    sources.register("array-*", "storage")
    collector = Collector(sources, OnCall(lambda: 0, lambda team, text: rung.append(text)))
    collector.receive(b"array-1 started\n<3>array-1 read error\n<0>array-1 kernel panic\n")
    assert rung == ["array-1: read error", "array-1: kernel panic"]
