from uuid import uuid4

from backoff import retry


class Declined(Exception):
    pass


class Provider:
    """The card processor's API."""

    def __init__(self, transport, secret, sleep):
        self.transport = transport
        self.secret = secret
        self.sleep = sleep

    def headers(self, key):
        return {"Authorization": f"Bearer {self.secret}", "Idempotency-Key": key}

    def collect(self, card, cents):
        reply = self.post("/charges", {"card": card, "amount": cents, "currency": "EUR"})
        if reply["status"] != "succeeded":
            raise Declined(reply["status"])
        return reply["id"]

    def refund(self, receipt):
        return self.post("/refunds", {"charge": receipt})["id"]

    def post(self, path, body):
        headers = self.headers(uuid4().hex)

        def send():
            return self.transport(path, headers, body)

        return retry(send, self.sleep)
