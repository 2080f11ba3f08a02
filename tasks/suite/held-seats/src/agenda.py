import heapq
from itertools import count
from math import inf


class Agenda:
    """`set_alarm` replaces the moment at which the server next calls `run_until`."""

    def __init__(self, set_alarm):
        self.set_alarm = set_alarm
        self.tickets = count()
        self.entries = [(inf, next(self.tickets), None)]

    def at(self, moment, action):
        ticket = next(self.tickets)
        heapq.heappush(self.entries, (moment, ticket, action))
        self.set_alarm(self.entries[0][0])
        return ticket

    def cancel(self, ticket):
        index = [entry[1] for entry in self.entries].index(ticket)
        self.entries[index] = self.entries[0]
        heapq.heappop(self.entries)
        self.set_alarm(self.entries[0][0])

    def run_until(self, now):
        while self.entries[0][0] <= now:
            _, _, action = heapq.heappop(self.entries)
            action()
        self.set_alarm(self.entries[0][0])
