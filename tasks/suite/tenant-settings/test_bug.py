from editor import preview
from mailer import Mailer
from registry import Registry


def test_each_tenant_sends_under_its_own_name_or_the_default():
    sender = {"name": "Support", "address": "help@example.com"}
    registry = Registry({"locale": "en", "mail": {"sender": sender, "footer": ""}})
    registry.configure("north", {"mail.sender.name": "North Bikes"})
    sent = []
    mailer = Mailer(registry, sent.append)
    assert preview(registry, "west", {"mail.sender.name": "Westward"})["mail.sender.name"] == "Westward"
    for tenant in ("north", "south"):
        mailer.send(tenant, "buyer@example.com", "Receipt", "Thank you.")
    assert [message["From"] for message in sent] == [
        "North Bikes <help@example.com>",
        "Support <help@example.com>",
    ]
