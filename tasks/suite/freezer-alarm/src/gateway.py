from frames import decode, intact, split


class Gateway:
    def __init__(self, alarms):
        self.alarms = alarms
        self.damaged = 0

    def on_packet(self, packet):
        for frame in split(packet):
            if not intact(frame):
                self.damaged += 1
            elif (reading := decode(frame)).probe in self.alarms.units:
                self.alarms.observe(reading)
