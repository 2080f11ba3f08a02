from collections import defaultdict, deque
from statistics import median


class Alarms:
    def __init__(self, units):
        self.units = units
        self.recent = defaultdict(lambda: deque(maxlen=5))
        self.raised = set()

    def observe(self, reading):
        recent = self.recent[reading.probe]
        recent.append(reading.tenths / 10)
        if len(recent) == recent.maxlen:  # an open door should not count
            self.judge(self.units[reading.probe], median(recent))

    def judge(self, unit, celsius):
        if celsius > unit.limit:
            self.raised.add(unit.name)
        elif celsius < unit.limit - 0.5:
            self.raised.discard(unit.name)

    def messages(self):
        return [f"{name}: too warm" for name in sorted(self.raised)]
