from orders import Orders
from provider import Provider
from rates import in_euros
from worker import drain


def test_a_lost_reply_and_a_second_press_make_one_charge():
    charges = {}
    lost_replies = [TimeoutError()]

    def processor(path, headers, body):
        receipt = charges.setdefault(headers["Idempotency-Key"], f"ch_{len(charges)}")
        if lost_replies:
            raise lost_replies.pop()
        return {"status": "succeeded", "id": receipt}

    orders = Orders()
    first, second = orders.create("4242", 1999), orders.create("4242", 1999)
    for order in (first, first, second):
        orders.submit(order.number)
    drain(orders, Provider(processor, "secret", sleep=lambda seconds: None))
    assert list(charges.values()) == [first.receipt, second.receipt]


def test_a_rate_is_fetched_again_after_a_timeout():
    lost_replies = [TimeoutError()]

    def fetch(path):
        if lost_replies:
            raise lost_replies.pop()
        return {"EUR": 1.2}

    assert in_euros(1000, "GBP", fetch, sleep=lambda seconds: None) == 1200
