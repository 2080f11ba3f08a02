from collections import deque
from dataclasses import dataclass


@dataclass
class Order:
    number: int
    card: str
    cents: int
    state: str = "open"
    receipt: str | None = None


class Orders:
    def __init__(self):
        self.by_number = {}
        self.due = deque()

    def create(self, card, cents):
        if cents <= 0:
            raise ValueError("nothing to pay")
        order = Order(len(self.by_number) + 1, card, cents)
        self.by_number[order.number] = order
        return order

    def submit(self, number):
        order = self.by_number[number]
        if order.state == "open" and order not in self.due:
            self.due.append(order)
        return {"number": number, "state": order.state}

    def take(self):
        return self.due.popleft() if self.due else None
