from collections import Counter

from courier import Courier
from feed import Feed
from settings import subscribe, sweep


def test_a_burst_reaches_a_customer_who_limits_our_rate():
    now, received, per_second = 1000, [], Counter()

    def customer(url, body):
        per_second[now] += 1
        if per_second[now] > 200:
            return 429
        received.append(body["data"])
        return 200

    feed = Feed(lambda: now, {"big": ["https://big.example.com/hook"]})
    courier = Courier(feed.backlog, customer, lambda: now)
    for number in range(300):
        feed.publish("big", "contact.created", number)
    for now in range(1000, 1060):
        courier.tick()
    assert sorted(received) == list(range(300))


def test_a_server_that_limits_our_rate_can_subscribe_and_stays_subscribed():
    def busy(url, body):
        return 429

    subscriptions = {"big": {"https://big.example.com"}}
    sweep(subscriptions, busy)
    assert subscriptions == {"big": {"https://big.example.com"}}
    assert subscribe({}, busy, "big", "https://big.example.com") == "Saved, but your server answered 429."
