from dispatch import accept, manifest, send
from loyalty import card
from schema import create, insert


def test_an_order_in_two_parts_counts_once():
    db = create(":memory:")
    insert(db, "products", name="desk", warehouse="Corby")
    insert(db, "products", name="lamp", warehouse="Luton")
    for customer, count, expected in [("ana", 1, "Silver"), ("ben", 2, "Gold")]:
        for _ in range(count):
            prices = {"desk": 24_000, "lamp": 4_000}
            send(db, accept(db, customer, prices), prices, "2026-03-02")
        assert card(db, customer) == {"level": expected, "last_delivery": "2026-03-02", "on_the_way": []}
    assert manifest(db, "Corby", "2026-03-02") == manifest(db, "Luton", "2026-03-02") == [1, 2, 3]
