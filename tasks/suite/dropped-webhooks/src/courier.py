from replies import Refused, Throttled, Unavailable, post


class Courier:
    def __init__(self, backlog, transport, clock):
        self.backlog = backlog
        self.transport = transport
        self.clock = clock

    def tick(self):
        for delivery in self.backlog.take_ready(self.clock()):
            self.attempt(delivery)

    def postpone(self, delivery):
        delivery.failures += 1
        delivery.not_before = self.clock() + min(2**delivery.failures, 600)
        self.backlog.add(delivery)

    def attempt(self, delivery):
        try:
            post(self.transport, delivery.url, delivery.event)
        except Refused:
            return
        except (Throttled, Unavailable):
            self.postpone(delivery)
