from queries import activity, refunded, unsent

LEVELS = [("Gold", 50_000), ("Silver", 20_000)]


def level(cents):
    return next((name for name, needed in LEVELS if cents >= needed), "Member")


def card(db, customer):
    """An order counts once it has been sent."""
    cents, last_sent = activity(db, customer)
    return {
        "level": level(cents - refunded(db, customer)),
        "last_delivery": last_sent,
        "on_the_way": unsent(db, customer),
    }
