from dataclasses import dataclass


@dataclass
class Delivery:
    url: str
    event: dict
    not_before: float = 0
    failures: int = 0


class Backlog:
    def __init__(self):
        self.waiting = {}

    def add(self, delivery):
        self.waiting[delivery.url, delivery.event["timestamp"]] = delivery

    def take_ready(self, now):
        ready = sorted(key for key, delivery in self.waiting.items() if delivery.not_before <= now)
        return [self.waiting.pop(key) for key in ready]
