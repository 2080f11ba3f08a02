from collections import Counter

from backlog import Backlog
from courier import Courier
from feed import Feed


def test_a_burst_reaches_a_customer_who_limits_our_rate():
    now, received, per_second = 1000, [], Counter()

    def customer(url, body):
        per_second[now] += 1
        if per_second[now] > 200:
            return 429
        received.append(body["data"])
        return 200

    backlog = Backlog()
    feed = Feed(backlog, lambda: now, {"big": ["https://big.example.com/hook"]})
    courier = Courier(backlog, customer, lambda: now)
    for number in range(300):
        feed.publish("big", "contact.created", number)
    for now in range(1000, 1060):
        courier.tick()
    assert sorted(received) == list(range(300))
