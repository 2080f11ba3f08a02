import asyncio

from api import Api
from pool import Pool
from server import Server
from wallets import Wallets


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


class Connection:
    async def transaction(self, statements):
        await turns(5)
        return []

    def reset(self):
        pass


async def finished_after_two_phones_lose_signal():
    server = Server(Api(Wallets(Pool([Connection(), Connection()]))))

    def pay(socket, payer, payee):
        return server.on_request(socket, "transfer", {"payer": payer, "payee": payee, "cents": 500})

    for socket in ("a", "b"):
        pay(socket, "ana", "ben")
        await turns(2)
        server.on_close(socket)
        await turns(20)
    payments = [pay(n, *pair) for n, pair in enumerate([("ana", "ben"), ("ben", "ana")] * 2)]
    await turns(200)
    return [payment.done() and payment.exception() is None for payment in payments]


def test_payments_go_on_after_clients_hang_up():
    assert asyncio.run(finished_after_two_phones_lose_signal()) == [True] * 4
