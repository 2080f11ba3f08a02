from mailer import Mailer
from registry import Registry


def test_a_tenant_that_chose_no_name_sends_under_the_default():
    sender = {"name": "Support", "address": "help@example.com"}
    registry = Registry({"locale": "en", "mail": {"sender": sender, "footer": ""}})
    registry.configure("north", {"mail.sender.name": "North Bikes"})
    sent = []
    mailer = Mailer(registry, sent.append)
    for tenant in ("north", "south"):
        mailer.send(tenant, "buyer@example.com", "Receipt", "Thank you.")
    assert [message["From"] for message in sent] == [
        "North Bikes <help@example.com>",
        "Support <help@example.com>",
    ]
