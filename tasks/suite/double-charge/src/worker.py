from provider import Declined


def settle(order, provider):
    try:
        order.receipt = provider.collect(order.card, order.cents)
    except Declined:
        order.state = "declined"
    except (TimeoutError, ConnectionError):
        order.state = "review"
    else:
        order.state = "paid"


def drain(orders, provider):
    """One pass of the shop's only background worker."""
    while order := orders.take():
        if order.state == "open":
            settle(order, provider)
