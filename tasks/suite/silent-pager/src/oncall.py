from records import level

QUIET_SECONDS = 300


class OnCall:
    def __init__(self, clock, ring):
        self.clock = clock
        self.ring = ring
        self.last = {}

    def urgent(self, record):
        return record.severity <= level("error")

    def repeats(self, record):
        last = self.last.get((record.host, record.text))
        return last is not None and self.clock() - last < QUIET_SECONDS

    def consider(self, record):
        if self.urgent(record) and not self.repeats(record):
            self.last[record.host, record.text] = self.clock()
            self.ring(record.team, f"{record.host}: {record.text}")
