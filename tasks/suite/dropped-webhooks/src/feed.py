from backlog import Backlog, Delivery


class Feed:
    def __init__(self, clock, subscriptions):
        self.backlog = Backlog()
        self.clock = clock
        self.subscriptions = subscriptions
        self.latest = 0

    def publish(self, customer, kind, data):
        self.latest = max(self.latest + 1, int(self.clock() * 1000))
        event = {"type": kind, "timestamp": self.latest, "data": data}
        for url in self.subscriptions.get(customer, ()):
            self.backlog.add(Delivery(url, event))
