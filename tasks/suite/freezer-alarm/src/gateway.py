from collections import defaultdict

from frames import Reading, decode, intact, read_card


class Gateway:
    def __init__(self, alarms):
        self.alarms = alarms
        self.log = defaultdict(list)

    def on_frame(self, frame):
        if intact(frame) and (message := decode(frame)).probe in self.alarms.units:
            self.log[message.probe].append(message)
            if isinstance(message, Reading):
                self.alarms.observe(message)

    def on_card(self, data):
        for reading in read_card(data):
            self.log[reading.probe].append(reading)

    def inspection_sheet(self):
        sheet = {}
        for probe, unit in self.alarms.units.items():
            readings = [entry.tenths / 10 for entry in self.log[probe] if isinstance(entry, Reading)]
            sheet[unit.name] = "pass" if readings and max(readings) <= unit.limit + 3 else "fail"
        return sheet
