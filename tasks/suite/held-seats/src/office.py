from agenda import Agenda

MINUTES_TO_PAY = {"web": 10, "phone": 30}


class Office:
    def __init__(self, hall, clock, set_alarm):
        self.hall = hall
        self.clock = clock
        self.agenda = Agenda(set_alarm)
        self.holds = {}

    def hold(self, seat, channel):
        deadline = self.clock() + 60 * MINUTES_TO_PAY[channel]
        self.hall.move(seat, "free", "held")
        self.holds[seat] = self.agenda.at(deadline, lambda: self.lapse(seat))

    def lapse(self, seat):
        del self.holds[seat]
        self.hall.move(seat, "held", "free")

    def pay(self, seat):
        self.hall.move(seat, "held", "sold")
        self.agenda.cancel(self.holds.pop(seat))

    def on_alarm(self):
        self.agenda.run_until(self.clock())
