from datetime import timedelta

from dates import parse, spoken, working_day

HOURS = ("09:00", "10:00", "11:00", "14:00", "15:00", "16:00")


class Diary:
    def __init__(self, zone, clock, reminders):
        self.zone = zone
        self.clock = clock
        self.reminders = reminders
        self.taken = {}

    def free(self):
        """The choices on the booking page, four weeks ahead."""
        now = self.clock()
        days = [now.astimezone(self.zone).date() + timedelta(days=n) for n in range(28)]
        slots = [f"{day} {hour}" for day in days if working_day(day) for hour in HOURS]
        return [slot for slot in slots if slot not in self.taken and parse(slot, self.zone) > now]

    def book(self, phone, slot):
        if slot not in self.free():
            raise LookupError("that time is not available")
        self.taken[slot] = phone
        start = parse(slot, self.zone)
        self.reminders.plan(phone, start)
        return f"Booked for {spoken(start, self.zone)}."
