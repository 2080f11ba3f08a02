from datetime import timedelta

LEAD = timedelta(hours=2)


class Reminders:
    def __init__(self, clock, timers, sms):
        self.clock = clock
        self.timers = timers
        self.sms = sms
        self.opted_out = set()

    def plan(self, phone, start):
        wait = start - LEAD - self.clock()
        if wait > timedelta():
            self.timers.after(wait.seconds, lambda: self.send(phone))

    def send(self, phone):
        if phone not in self.opted_out:
            self.sms(phone, "See you in two hours. Reply STOP to get no more of these.")

    def on_reply(self, phone, text):
        if text.strip().upper() == "STOP":
            self.opted_out.add(phone)
