import heapq
from itertools import count


class Agenda:
    def __init__(self):
        self.entries = []
        self.tickets = count()

    def cancel(self, ticket):
        self.entries = [entry for entry in self.entries if entry[1] != ticket]

    def at(self, moment, action):
        """Returns a ticket, with which the action can be called off."""
        ticket = next(self.tickets)
        heapq.heappush(self.entries, (moment, ticket, action))
        return ticket

    def run_until(self, now):
        while self.entries and self.entries[0][0] <= now:
            _, _, action = heapq.heappop(self.entries)
            action()
